name: catan-lab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - anywidget
  - ipywidgets
  - jupyterlab
  - networkx
  - numba
  - numpy
  - pandas
  - plotly
  - scipy
  - tomli-w
  - tqdm
  - pip
  - pip:
      - .[test]

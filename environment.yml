name: catan-lab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - anywidget
  - cloudpickle
  - filelock
  - ipython
  - ipywidgets
  - jupyter_core
  - jupyterlab
  - loky
  - nbformat
  - networkx
  - numba
  - numpy
  - pandas
  - pillow
  - plotly
  - pyarrow
  - scipy
  - tomli-w
  - tqdm
  - pip
  - pip:
      - .[test]

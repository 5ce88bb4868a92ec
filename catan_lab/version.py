from catan_lab import __version__ as __version__

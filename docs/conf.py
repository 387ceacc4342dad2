"""Sphinx settings."""

import os

import skphylo

os.environ.setdefault("OMP_NUM_THREADS", "1")  # on a busy machine, torch's threads spend their time waiting

project = "skphylo"
release = skphylo.__version__
copyright = "2027, the skphylo developers"
extensions = ["myst_parser", "numpydoc", "sphinx.ext.autodoc", "sphinx.ext.autosummary", "sphinx_gallery.gen_gallery"]
exclude_patterns = ["_build"]
html_theme = "furo"
default_role = "literal"
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
autodoc_typehints = "none"
autodoc_default_options = {"members": True, "exclude-members": "set_fit_request, set_score_request"}
numpydoc_show_class_members = False
sphinx_gallery_conf = {"examples_dirs": "../examples", "gallery_dirs": "gallery", "download_all_examples": False}
suppress_warnings = ["config.cache"]

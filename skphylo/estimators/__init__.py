"""The scikit-learn estimators and scorers. Import them from ``skphylo``, which loads each on first use."""

"""Writes the figures of a results folder: python analysis/figures.py DIR [OUT]"""

from rvmod.analysis.writing import write_figures
from rvmod.cli.scripts import run_script

if __name__ == "__main__":
    run_script(write_figures)

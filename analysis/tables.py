"""Writes the tables of a results folder: python analysis/tables.py DIR [OUT]"""

from rvmod.analysis.writing import write_tables
from rvmod.cli.scripts import run_script

if __name__ == "__main__":
    run_script(write_tables)

"""What word-size modular instructions are worth on RISC-V."""

__version__ = "0.1.0"

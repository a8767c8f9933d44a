"""The choices that synthesis makes. A record is of these as much as of a circuit."""

from rvmod.toolchain.cache import digest

# Yosys's own `synth` spends minutes on optimisations that ABC then repeats.
TO_GATES = (
    "opt_expr -fine; opt_clean; wreduce; alumacc; opt_clean",
    "techmap -map +/choices/han-carlson.v -map +/techmap.v",
    "opt -fast -nosdff",
    "dfflegalize -cell $_DFF_P_ x",
)

_SIZING = ("topo", "buffer -p -N 5", "upsize", "dnsize")
# ABC's scripts, the one that usually gives the least area first. None is fastest on every library.
RECIPES = {
    "nf": ("strash", "&get -n", "&nf -R 0", "&put", *_SIZING),
    "nf-gain": ("strash", "&get -n", "map -G 250", "&nf -R 0", "&put", *_SIZING),
    "map": ("strash", "map -G 250", *_SIZING),
}

# Cells for power gating, probing and hold repair, which ABC would take for ordinary gates.
BARRED_CELLS = ("*lpflow*", "*probe*", "*dly*")
LOAD_FF = 5  # what ABC assumes at a register's input, in femtofarads

DIGEST = digest(TO_GATES, RECIPES, BARRED_CELLS, LOAD_FF)

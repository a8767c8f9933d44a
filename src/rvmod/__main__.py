from rvmod.cli import main

main()

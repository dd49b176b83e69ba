from dbp.cli import main

main(prog_name="dbp")

from ruleweave.cli import main

main(prog_name="ruleweave")

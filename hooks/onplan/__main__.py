from onplan.cli import run

run()

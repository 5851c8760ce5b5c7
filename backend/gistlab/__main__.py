from gistlab.cli.main import main

main()

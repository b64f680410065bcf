from autograder.cli.commands import main

main()

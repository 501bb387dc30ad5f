from recdiv.cli import main

main()

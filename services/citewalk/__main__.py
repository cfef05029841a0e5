from citewalk.fronts.cli import main

main()

from citewalk.cli import main

main()

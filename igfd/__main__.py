from igfd.cli import main

main()

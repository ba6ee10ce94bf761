from git_kyb.cli.start import main

main()

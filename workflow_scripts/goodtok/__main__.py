import sys

if __name__ == "__main__":
    try:
        from goodtok.cli import main
    except KeyboardInterrupt:  # Ctrl-C reaches a job that has only just started, too.
        sys.exit(130)
    main()

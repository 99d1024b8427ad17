"""What every layer uses: argument checks, input, threads, files and errors."""

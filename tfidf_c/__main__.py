"""``python -m tfidf_c`` is the ``tfidf-c`` command."""

from tfidf_c._cli import main

if __name__ == "__main__":
    main()

#!/bin/sh
# A tour of the command line on the sample files here. It writes only to a temporary folder.
set -eu

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -R "$(dirname "$0")/." "$scratch"
cd "$scratch"

show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

show tfidf-c report --lines pets.txt
show tfidf-c vectorize notes -o notes.npz
show tfidf-c index notes.index notes --language english
show tfidf-c search notes.index feeding a starter -k 3
show tfidf-c search notes.index '"rye flour" -sourdough'
show tfidf-c search notes.index 茶叶
show tfidf-c keywords notes/sourdough.md notes/绿茶.md -k 3
show tfidf-c dedupe customers.csv --column company --by chars --threshold 0.6 --show duplicates
show tfidf-c match orders.csv customers.csv --right-column company --threshold 0.3

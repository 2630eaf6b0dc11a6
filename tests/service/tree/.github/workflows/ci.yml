name: CI
on:
  pull_request:
  push:
    branches: [main]
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: make test
      - run: npm test
        working-directory: web
  image:
    needs: test
    runs-on: ubuntu-latest
    steps:
      - run: docker build backend

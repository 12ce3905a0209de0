# Keeps the pinned actions and the pinned image current.
version: 2
updates:
  - package-ecosystem: github-actions
    directories: [/, /.github/actions/nightly]
    schedule:
      interval: monthly
  - package-ecosystem: docker
    directory: /.clusterfuzzlite
    schedule:
      interval: monthly

# Save as .github/workflows/diagnosis.yml.
name: diagnosis
on: pull_request
permissions:
  contents: read
jobs:
  known-cases:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install -r requirements-diag.txt
      - run: pytest --case=fixtures --diag-out=diagnosis --junitxml=diagnosis/junit.xml --diag-summary="$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: diagnosis
          path: diagnosis/

# Secrets: JIRA_API_TOKEN, SLACK_WEBHOOK_URL.
# Variables: JIRA_URL, JIRA_EMAIL, JIRA_PROJECT, and SCRUMLINE_GIT and SCRUMLINE_COMMIT for the source to install.
name: Standup

on:
  schedule:
    - cron: "7,37 8 * * 1-5" # UTC. The second run makes up for a failed first one.
  workflow_dispatch:

permissions:
  contents: read

# Each run must see the ledger of the one before.
concurrency:
  group: standup

jobs:
  post:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5 # For scrumline.toml, if there is one.

      - id: program
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/scrumline
          key: scrumline-${{ runner.os }}-${{ vars.SCRUMLINE_COMMIT }}

      - if: steps.program.outputs.cache-hit != 'true'
        run: cargo install --locked --git "$SOURCE" --rev "$COMMIT" scrumline
        env:
          SOURCE: ${{ vars.SCRUMLINE_GIT }}
          COMMIT: ${{ vars.SCRUMLINE_COMMIT }}

      - uses: actions/cache/restore@v4
        with:
          path: standup-ledger
          key: standup-ledger-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: standup-ledger-

      - run: scrumline standup --project "$PROJECT" --post --ledger standup-ledger/runs.db >/dev/null
        env:
          PROJECT: ${{ vars.JIRA_PROJECT }}
          JIRA_URL: ${{ vars.JIRA_URL }}
          JIRA_EMAIL: ${{ vars.JIRA_EMAIL }}
          JIRA_API_TOKEN: ${{ secrets.JIRA_API_TOKEN }}
          SLACK_WEBHOOK_URL: ${{ secrets.SLACK_WEBHOOK_URL }}
          GITHUB_TOKEN: ${{ secrets.PULL_REQUESTS_TOKEN }} # Only used if scrumline.toml has [pull_requests].

      # Also after a failure, since a post with an unknown outcome must not be sent again.
      - if: always()
        uses: actions/cache/save@v4
        with:
          path: standup-ledger
          key: standup-ledger-${{ github.run_id }}-${{ github.run_attempt }}

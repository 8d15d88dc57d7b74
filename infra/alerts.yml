# Example Prometheus rules. They assume that the scrape job is named tgmirror.
groups:
  - name: tgmirror
    rules:
      - alert: TgmirrorDown
        expr: up{job="tgmirror"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: The daemon is unreachable.

      - alert: TgmirrorQueueDown
        expr: tgmirror_queue_up == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Redis is unreachable, so all jobs are delayed.

      - alert: TgmirrorIntakeDown
        expr: tgmirror_intake_up == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No updates are being received from Telegram, which discards them after 24 hours.
          description: "`tgmirror status` gives the reason."

      - alert: TgmirrorAccountPaused
        expr: tgmirror_account_paused == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.account }} is paused, and its posts are waiting."
          description: "`tgmirror accounts list` gives the reason."

      - alert: TgmirrorPostsWaiting
        expr: tgmirror_oldest_waiting_seconds > 900 unless on (account) tgmirror_account_paused == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "A post for {{ $labels.account }} has waited {{ $value | humanizeDuration }}."
          description: "`tgmirror publications list --status waiting` gives the reason."

      - alert: TgmirrorPostsHeld
        expr: tgmirror_publications{status="held"} > 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} posts for {{ $labels.account }} need a decision."
          description: "See `tgmirror publications list --status held`."

      - alert: TgmirrorPostsFailed
        # A gauge, whose series may begin with the first failure.
        expr: |
          tgmirror_publications{status="failed"}
            > (tgmirror_publications{status="failed"} offset 1h or 0 * tgmirror_publications{status="failed"})
        labels: { severity: warning }
        annotations:
          summary: "A post for {{ $labels.account }} failed in the last hour."
          description: "See `tgmirror publications list --status failed`."

      - alert: TgmirrorDiskLow
        expr: tgmirror_disk_low == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Free disk space is below media.min_free_mb, so no media is stored.

      - alert: TgmirrorLosingLeases
        expr: increase(tgmirror_lost_leases_total[15m]) > 3
        labels: { severity: warning }
        annotations:
          summary: Workers keep losing their leases.
          description: Look for workers that are killed or starved of CPU, or raise timing.lease_seconds.

      - alert: TgmirrorRateLimited
        expr: increase(tgmirror_rate_limit_waits_total[1h]) > 10
        labels: { severity: info }
        annotations:
          summary: "{{ $labels.account }} keeps reaching its network's rate limit."

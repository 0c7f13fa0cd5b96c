## A swapgate suite. Its checks were learned from production's answers: they are a draft,
## never ground truth. Edit or drop checks, cases and clusters, add `must_pass: true` to the
## cases that may never regress, then run `swapgate approve` on this file. Any later edit
## needs a new approval. Write your own comments with one #; those with two are generated.
##
## It covers 90.0% of recorded calls.
version: 1
name: support
clusters:
  ## 10.0% of calls, 19 in this suite. Its checks pass 100.0% of recorded answers and catch
  ## 100.0% of seeded faults.
  - id: topic-0
    name: topic-0
    template: topic-0
    share: 0.1
    checks:
      ## Gives the recorded value.
      - check: label
        measured:
          recorded_pass: 1.0
          faults_caught: 1.0
      ## Is not cut off, and has no reserved token, control character or further turn.
      - check: finished
        measured:
          recorded_pass: 1.0
          faults_caught: 0.333
      ## Is at most 99 characters.
      - check: length
        max: 99
        measured:
          recorded_pass: 1.0
          faults_caught: 0.0
    self_test:
      recorded_pass: 1.0
      faults_caught: 1.0
      by_fault:
        refusal: 1.0
        cut_off: 1.0
        another_answer: 1.0
    cases:
      - id: topic-0-1
        messages:
          - role: user
            content: Ticket 1
        recorded:
          output: shipping
      - id: topic-0-2
        messages:
          - role: user
            content: Ticket 2
        recorded:
          output: returns
      - id: topic-0-3
        messages:
          - role: user
            content: Ticket 3
        recorded:
          output: billing
      - id: topic-0-4
        messages:
          - role: user
            content: Ticket 4
        recorded:
          output: shipping
      - id: topic-0-5
        messages:
          - role: user
            content: Ticket 5
        recorded:
          output: returns
      - id: topic-0-6
        messages:
          - role: user
            content: Ticket 6
        recorded:
          output: billing
      - id: topic-0-7
        messages:
          - role: user
            content: Ticket 7
        recorded:
          output: shipping
      - id: topic-0-8
        messages:
          - role: user
            content: Ticket 8
        recorded:
          output: returns
      - id: topic-0-9
        messages:
          - role: user
            content: Ticket 9
        recorded:
          output: billing
      - id: topic-0-10
        messages:
          - role: user
            content: Ticket 10
        recorded:
          output: shipping
      - id: topic-0-11
        messages:
          - role: user
            content: Ticket 11
        recorded:
          output: returns
      - id: topic-0-12
        messages:
          - role: user
            content: Ticket 12
        recorded:
          output: billing
      - id: topic-0-13
        messages:
          - role: user
            content: Ticket 13
        recorded:
          output: shipping
      - id: topic-0-14
        messages:
          - role: user
            content: Ticket 14
        recorded:
          output: returns
      - id: topic-0-15
        messages:
          - role: user
            content: Ticket 15
        recorded:
          output: billing
      - id: topic-0-16
        messages:
          - role: user
            content: Ticket 16
        recorded:
          output: shipping
      - id: topic-0-17
        messages:
          - role: user
            content: Ticket 17
        recorded:
          output: returns
      - id: topic-0-18
        messages:
          - role: user
            content: Ticket 18
        recorded:
          output: billing
      - id: topic-0-19
        messages:
          - role: user
            content: Ticket 19
        recorded:
          output: shipping
  ## 10.0% of calls, 20 in this suite. Its checks pass 100.0% of recorded answers and catch
  ## 100.0% of seeded faults.
  - id: topic-1
    name: topic-1
    template: topic-1
    share: 0.1
    checks:
      ## Gives the recorded value.
      - check: label
        measured:
          recorded_pass: 1.0
          faults_caught: 1.0
      ## Is not cut off, and has no reserved token, control character or further turn.
      - check: finished
        measured:
          recorded_pass: 1.0
          faults_caught: 0.333
      ## Is at most 99 characters.
      - check: length
        max: 99
        measured:
          recorded_pass: 1.0
          faults_caught: 0.0
    self_test:
      recorded_pass: 1.0
      faults_caught: 1.0
      by_fault:
        refusal: 1.0
        cut_off: 1.0
        another_answer: 1.0
    cases:
      - id: topic-1-0
        messages:
          - role: user
            content: Ticket 0
        recorded:
          output: billing
      - id: topic-1-1
        messages:
          - role: user
            content: Ticket 1
        recorded:
          output: shipping
      - id: topic-1-2
        messages:
          - role: user
            content: Ticket 2
        recorded:
          output: returns
      - id: topic-1-3
        messages:
          - role: user
            content: Ticket 3
        recorded:
          output: billing
      - id: topic-1-4
        messages:
          - role: user
            content: Ticket 4
        recorded:
          output: shipping
      - id: topic-1-5
        messages:
          - role: user
            content: Ticket 5
        recorded:
          output: returns
      - id: topic-1-6
        messages:
          - role: user
            content: Ticket 6
        recorded:
          output: billing
      - id: topic-1-7
        messages:
          - role: user
            content: Ticket 7
        recorded:
          output: shipping
      - id: topic-1-8
        messages:
          - role: user
            content: Ticket 8
        recorded:
          output: returns
      - id: topic-1-9
        messages:
          - role: user
            content: Ticket 9
        recorded:
          output: billing
      - id: topic-1-10
        messages:
          - role: user
            content: Ticket 10
        recorded:
          output: shipping
      - id: topic-1-11
        messages:
          - role: user
            content: Ticket 11
        recorded:
          output: returns
      - id: topic-1-12
        messages:
          - role: user
            content: Ticket 12
        recorded:
          output: billing
      - id: topic-1-13
        messages:
          - role: user
            content: Ticket 13
        recorded:
          output: shipping
      - id: topic-1-14
        messages:
          - role: user
            content: Ticket 14
        recorded:
          output: returns
      - id: topic-1-15
        messages:
          - role: user
            content: Ticket 15
        recorded:
          output: billing
      - id: topic-1-16
        messages:
          - role: user
            content: Ticket 16
        recorded:
          output: shipping
      - id: topic-1-17
        messages:
          - role: user
            content: Ticket 17
        recorded:
          output: returns
      - id: topic-1-18
        messages:
          - role: user
            content: Ticket 18
        recorded:
          output: billing
      - id: topic-1-19
        messages:
          - role: user
            content: Ticket 19
        recorded:
          output: shipping
  ## 10.0% of calls, 20 in this suite. Its checks pass 100.0% of recorded answers and catch
  ## 100.0% of seeded faults.
  - id: topic-2
    name: topic-2
    template: topic-2
    share: 0.1
    checks:
      ## Gives the recorded value.
      - check: label
        measured:
          recorded_pass: 1.0
          faults_caught: 1.0
      ## Is not cut off, and has no reserved token, control character or further turn.
      - check: finished
        measured:
          recorded_pass: 1.0
          faults_caught: 0.333
      ## Is at most 99 characters.
      - check: length
        max: 99
        measured:
          recorded_pass: 1.0
          faults_caught: 0.0
    self_test:
      recorded_pass: 1.0
      faults_caught: 1.0
      by_fault:
        refusal: 1.0
        cut_off: 1.0
        another_answer: 1.0
    cases:
      - id: topic-2-0
        messages:
          - role: user
            content: Ticket 0
        recorded:
          output: billing
      - id: topic-2-1
        messages:
          - role: user
            content: Ticket 1
        recorded:
          output: shipping
      - id: topic-2-2
        messages:
          - role: user
            content: Ticket 2
        recorded:
          output: returns
      - id: topic-2-3
        messages:
          - role: user
            content: Ticket 3
        recorded:
          output: billing
      - id: topic-2-4
        messages:
          - role: user
            content: Ticket 4
        recorded:
          output: shipping
      - id: topic-2-5
        messages:
          - role: user
            content: Ticket 5
        recorded:
          output: returns
      - id: topic-2-6
        messages:
          - role: user
            content: Ticket 6
        recorded:
          output: billing
      - id: topic-2-7
        messages:
          - role: user
            content: Ticket 7
        recorded:
          output: shipping
      - id: topic-2-8
        messages:
          - role: user
            content: Ticket 8
        recorded:
          output: returns
      - id: topic-2-9
        messages:
          - role: user
            content: Ticket 9
        recorded:
          output: billing
      - id: topic-2-10
        messages:
          - role: user
            content: Ticket 10
        recorded:
          output: shipping
      - id: topic-2-11
        messages:
          - role: user
            content: Ticket 11
        recorded:
          output: returns
      - id: topic-2-12
        messages:
          - role: user
            content: Ticket 12
        recorded:
          output: billing
      - id: topic-2-13
        messages:
          - role: user
            content: Ticket 13
        recorded:
          output: shipping
      - id: topic-2-14
        messages:
          - role: user
            content: Ticket 14
        recorded:
          output: returns
      - id: topic-2-15
        messages:
          - role: user
            content: Ticket 15
        recorded:
          output: billing
      - id: topic-2-16
        messages:
          - role: user
            content: Ticket 16
        recorded:
          output: shipping
      - id: topic-2-17
        messages:
          - role: user
            content: Ticket 17
        recorded:
          output: returns
      - id: topic-2-18
        messages:
          - role: user
            content: Ticket 18
        recorded:
          output: billing
      - id: topic-2-19
        messages:
          - role: user
            content: Ticket 19
        recorded:
          output: shipping
  ## 10.0% of calls, 20 in this suite. Its checks pass 100.0% of recorded answers and catch
  ## 100.0% of seeded faults.
  - id: topic-3
    name: topic-3
    template: topic-3
    share: 0.1
    checks:
      ## Gives the recorded value.
      - check: label
        measured:
          recorded_pass: 1.0
          faults_caught: 1.0
      ## Is not cut off, and has no reserved token, control character or further turn.
      - check: finished
        measured:
          recorded_pass: 1.0
          faults_caught: 0.333
      ## Is at most 99 characters.
      - check: length
        max: 99
        measured:
          recorded_pass: 1.0
          faults_caught: 0.0
    self_test:
      recorded_pass: 1.0
      faults_caught: 1.0
      by_fault:
        refusal: 1.0
        cut_off: 1.0
        another_answer: 1.0
    cases:
      - id: topic-3-0
        messages:
          - role: user
            content: Ticket 0
        recorded:
          output: billing
      - id: topic-3-1
        messages:
          - role: user
            content: Ticket 1
        recorded:
          output: shipping
      - id: topic-3-2
        messages:
          - role: user
            content: Ticket 2
        recorded:
          output: returns
      - id: topic-3-3
        messages:
          - role: user
            content: Ticket 3
        recorded:
          output: billing
      - id: topic-3-4
        messages:
          - role: user
            content: Ticket 4
        recorded:
          output: shipping
      - id: topic-3-5
        messages:
          - role: user
            content: Ticket 5
        recorded:
          output: returns
      - id: topic-3-6
        messages:
          - role: user
            content: Ticket 6
        recorded:
          output: billing
      - id: topic-3-7
        messages:
          - role: user
            content: Ticket 7
        recorded:
          output: shipping
      - id: topic-3-8
        messages:
          - role: user
            content: Ticket 8
        recorded:
          output: returns
      - id: topic-3-9
        messages:
          - role: user
            content: Ticket 9
        recorded:
          output: billing
      - id: topic-3-10
        messages:
          - role: user
            content: Ticket 10
        recorded:
          output: shipping
      - id: topic-3-11
        messages:
          - role: user
            content: Ticket 11
        recorded:
          output: returns
      - id: topic-3-12
        messages:
          - role: user
            content: Ticket 12
        recorded:
          output: billing
      - id: topic-3-13
        messages:
          - role: user
            content: Ticket 13
        recorded:
          output: shipping
      - id: topic-3-14
        messages:
          - role: user
            content: Ticket 14
        recorded:
          output: returns
      - id: topic-3-15
        messages:
          - role: user
            content: Ticket 15
        recorded:
          output: billing
      - id: topic-3-16
        messages:
          - role: user
            content: Ticket 16
        recorded:
          output: shipping
      - id: topic-3-17
        messages:
          - role: user
            content: Ticket 17
        recorded:
          output: returns
      - id: topic-3-18
        messages:
          - role: user
            content: Ticket 18
        recorded:
          output: billing
      - id: topic-3-19
        messages:
          - role: user
            content: Ticket 19
        recorded:
          output: shipping
  ## 10.0% of calls, 20 in this suite. Its checks pass 100.0% of recorded answers and catch
  ## 100.0% of seeded faults.
  - id: topic-4
    name: topic-4
    template: topic-4
    share: 0.1
    checks:
      ## Gives the recorded value.
      - check: label
        measured:
          recorded_pass: 1.0
          faults_caught: 1.0
      ## Is not cut off, and has no reserved token, control character or further turn.
      - check: finished
        measured:
          recorded_pass: 1.0
          faults_caught: 0.333
      ## Is at most 99 characters.
      - check: length
        max: 99
        measured:
          recorded_pass: 1.0
          faults_caught: 0.0
    self_test:
      recorded_pass: 1.0
      faults_caught: 1.0
      by_fault:
        refusal: 1.0
        cut_off: 1.0
        another_answer: 1.0
    cases:
      - id: topic-4-0
        messages:
          - role: user
            content: Ticket 0
        recorded:
          output: billing
      - id: topic-4-1
        messages:
          - role: user
            content: Ticket 1
        recorded:
          output: shipping
      - id: topic-4-2
        messages:
          - role: user
            content: Ticket 2
        recorded:
          output: returns
      - id: topic-4-3
        messages:
          - role: user
            content: Ticket 3
        recorded:
          output: billing
      - id: topic-4-4
        messages:
          - role: user
            content: Ticket 4
        recorded:
          output: shipping
      - id: topic-4-5
        messages:
          - role: user
            content: Ticket 5
        recorded:
          output: returns
      - id: topic-4-6
        messages:
          - role: user
            content: Ticket 6
        recorded:
          output: billing
      - id: topic-4-7
        messages:
          - role: user
            content: Ticket 7
        recorded:
          output: shipping
      - id: topic-4-8
        messages:
          - role: user
            content: Ticket 8
        recorded:
          output: returns
      - id: topic-4-9
        messages:
          - role: user
            content: Ticket 9
        recorded:
          output: billing
      - id: topic-4-10
        messages:
          - role: user
            content: Ticket 10
        recorded:
          output: shipping
      - id: topic-4-11
        messages:
          - role: user
            content: Ticket 11
        recorded:
          output: returns
      - id: topic-4-12
        messages:
          - role: user
            content: Ticket 12
        recorded:
          output: billing
      - id: topic-4-13
        messages:
          - role: user
            content: Ticket 13
        recorded:
          output: shipping
      - id: topic-4-14
        messages:
          - role: user
            content: Ticket 14
        recorded:
          output: returns
      - id: topic-4-15
        messages:
          - role: user
            content: Ticket 15
        recorded:
          output: billing
      - id: topic-4-16
        messages:
          - role: user
            content: Ticket 16
        recorded:
          output: shipping
      - id: topic-4-17
        messages:
          - role: user
            content: Ticket 17
        recorded:
          output: returns
      - id: topic-4-18
        messages:
          - role: user
            content: Ticket 18
        recorded:
          output: billing
      - id: topic-4-19
        messages:
          - role: user
            content: Ticket 19
        recorded:
          output: shipping
  ## 10.0% of calls, 20 in this suite. Its checks pass 100.0% of recorded answers and catch
  ## 100.0% of seeded faults.
  - id: topic-5
    name: topic-5
    template: topic-5
    share: 0.1
    checks:
      ## Gives the recorded value.
      - check: label
        measured:
          recorded_pass: 1.0
          faults_caught: 1.0
      ## Is not cut off, and has no reserved token, control character or further turn.
      - check: finished
        measured:
          recorded_pass: 1.0
          faults_caught: 0.333
      ## Is at most 99 characters.
      - check: length
        max: 99
        measured:
          recorded_pass: 1.0
          faults_caught: 0.0
    self_test:
      recorded_pass: 1.0
      faults_caught: 1.0
      by_fault:
        refusal: 1.0
        cut_off: 1.0
        another_answer: 1.0
    cases:
      - id: topic-5-0
        messages:
          - role: user
            content: Ticket 0
        recorded:
          output: billing
      - id: topic-5-1
        messages:
          - role: user
            content: Ticket 1
        recorded:
          output: shipping
      - id: topic-5-2
        messages:
          - role: user
            content: Ticket 2
        recorded:
          output: returns
      - id: topic-5-3
        messages:
          - role: user
            content: Ticket 3
        recorded:
          output: billing
      - id: topic-5-4
        messages:
          - role: user
            content: Ticket 4
        recorded:
          output: shipping
      - id: topic-5-5
        messages:
          - role: user
            content: Ticket 5
        recorded:
          output: returns
      - id: topic-5-6
        messages:
          - role: user
            content: Ticket 6
        recorded:
          output: billing
      - id: topic-5-7
        messages:
          - role: user
            content: Ticket 7
        recorded:
          output: shipping
      - id: topic-5-8
        messages:
          - role: user
            content: Ticket 8
        recorded:
          output: returns
      - id: topic-5-9
        messages:
          - role: user
            content: Ticket 9
        recorded:
          output: billing
      - id: topic-5-10
        messages:
          - role: user
            content: Ticket 10
        recorded:
          output: shipping
      - id: topic-5-11
        messages:
          - role: user
            content: Ticket 11
        recorded:
          output: returns
      - id: topic-5-12
        messages:
          - role: user
            content: Ticket 12
        recorded:
          output: billing
      - id: topic-5-13
        messages:
          - role: user
            content: Ticket 13
        recorded:
          output: shipping
      - id: topic-5-14
        messages:
          - role: user
            content: Ticket 14
        recorded:
          output: returns
      - id: topic-5-15
        messages:
          - role: user
            content: Ticket 15
        recorded:
          output: billing
      - id: topic-5-16
        messages:
          - role: user
            content: Ticket 16
        recorded:
          output: shipping
      - id: topic-5-17
        messages:
          - role: user
            content: Ticket 17
        recorded:
          output: returns
      - id: topic-5-18
        messages:
          - role: user
            content: Ticket 18
        recorded:
          output: billing
      - id: topic-5-19
        messages:
          - role: user
            content: Ticket 19
        recorded:
          output: shipping
  ## 10.0% of calls, 20 in this suite. Its checks pass 100.0% of recorded answers and catch
  ## 100.0% of seeded faults.
  - id: topic-6
    name: topic-6
    template: topic-6
    share: 0.1
    checks:
      ## Gives the recorded value.
      - check: label
        measured:
          recorded_pass: 1.0
          faults_caught: 1.0
      ## Is not cut off, and has no reserved token, control character or further turn.
      - check: finished
        measured:
          recorded_pass: 1.0
          faults_caught: 0.333
      ## Is at most 99 characters.
      - check: length
        max: 99
        measured:
          recorded_pass: 1.0
          faults_caught: 0.0
    self_test:
      recorded_pass: 1.0
      faults_caught: 1.0
      by_fault:
        refusal: 1.0
        cut_off: 1.0
        another_answer: 1.0
    cases:
      - id: topic-6-0
        messages:
          - role: user
            content: Ticket 0
        recorded:
          output: billing
      - id: topic-6-1
        messages:
          - role: user
            content: Ticket 1
        recorded:
          output: shipping
      - id: topic-6-2
        messages:
          - role: user
            content: Ticket 2
        recorded:
          output: returns
      - id: topic-6-3
        messages:
          - role: user
            content: Ticket 3
        recorded:
          output: billing
      - id: topic-6-4
        messages:
          - role: user
            content: Ticket 4
        recorded:
          output: shipping
      - id: topic-6-5
        messages:
          - role: user
            content: Ticket 5
        recorded:
          output: returns
      - id: topic-6-6
        messages:
          - role: user
            content: Ticket 6
        recorded:
          output: billing
      - id: topic-6-7
        messages:
          - role: user
            content: Ticket 7
        recorded:
          output: shipping
      - id: topic-6-8
        messages:
          - role: user
            content: Ticket 8
        recorded:
          output: returns
      - id: topic-6-9
        messages:
          - role: user
            content: Ticket 9
        recorded:
          output: billing
      - id: topic-6-10
        messages:
          - role: user
            content: Ticket 10
        recorded:
          output: shipping
      - id: topic-6-11
        messages:
          - role: user
            content: Ticket 11
        recorded:
          output: returns
      - id: topic-6-12
        messages:
          - role: user
            content: Ticket 12
        recorded:
          output: billing
      - id: topic-6-13
        messages:
          - role: user
            content: Ticket 13
        recorded:
          output: shipping
      - id: topic-6-14
        messages:
          - role: user
            content: Ticket 14
        recorded:
          output: returns
      - id: topic-6-15
        messages:
          - role: user
            content: Ticket 15
        recorded:
          output: billing
      - id: topic-6-16
        messages:
          - role: user
            content: Ticket 16
        recorded:
          output: shipping
      - id: topic-6-17
        messages:
          - role: user
            content: Ticket 17
        recorded:
          output: returns
      - id: topic-6-18
        messages:
          - role: user
            content: Ticket 18
        recorded:
          output: billing
      - id: topic-6-19
        messages:
          - role: user
            content: Ticket 19
        recorded:
          output: shipping
  ## 10.0% of calls, 20 in this suite. Its checks pass 100.0% of recorded answers and catch
  ## 100.0% of seeded faults.
  - id: topic-7
    name: topic-7
    template: topic-7
    share: 0.1
    checks:
      ## Gives the recorded value.
      - check: label
        measured:
          recorded_pass: 1.0
          faults_caught: 1.0
      ## Is not cut off, and has no reserved token, control character or further turn.
      - check: finished
        measured:
          recorded_pass: 1.0
          faults_caught: 0.333
      ## Is at most 99 characters.
      - check: length
        max: 99
        measured:
          recorded_pass: 1.0
          faults_caught: 0.0
    self_test:
      recorded_pass: 1.0
      faults_caught: 1.0
      by_fault:
        refusal: 1.0
        cut_off: 1.0
        another_answer: 1.0
    cases:
      - id: topic-7-0
        messages:
          - role: user
            content: Ticket 0
        recorded:
          output: billing
      - id: topic-7-1
        messages:
          - role: user
            content: Ticket 1
        recorded:
          output: shipping
      - id: topic-7-2
        messages:
          - role: user
            content: Ticket 2
        recorded:
          output: returns
      - id: topic-7-3
        messages:
          - role: user
            content: Ticket 3
        recorded:
          output: billing
      - id: topic-7-4
        messages:
          - role: user
            content: Ticket 4
        recorded:
          output: shipping
      - id: topic-7-5
        messages:
          - role: user
            content: Ticket 5
        recorded:
          output: returns
      - id: topic-7-6
        messages:
          - role: user
            content: Ticket 6
        recorded:
          output: billing
      - id: topic-7-7
        messages:
          - role: user
            content: Ticket 7
        recorded:
          output: shipping
      - id: topic-7-8
        messages:
          - role: user
            content: Ticket 8
        recorded:
          output: returns
      - id: topic-7-9
        messages:
          - role: user
            content: Ticket 9
        recorded:
          output: billing
      - id: topic-7-10
        messages:
          - role: user
            content: Ticket 10
        recorded:
          output: shipping
      - id: topic-7-11
        messages:
          - role: user
            content: Ticket 11
        recorded:
          output: returns
      - id: topic-7-12
        messages:
          - role: user
            content: Ticket 12
        recorded:
          output: billing
      - id: topic-7-13
        messages:
          - role: user
            content: Ticket 13
        recorded:
          output: shipping
      - id: topic-7-14
        messages:
          - role: user
            content: Ticket 14
        recorded:
          output: returns
      - id: topic-7-15
        messages:
          - role: user
            content: Ticket 15
        recorded:
          output: billing
      - id: topic-7-16
        messages:
          - role: user
            content: Ticket 16
        recorded:
          output: shipping
      - id: topic-7-17
        messages:
          - role: user
            content: Ticket 17
        recorded:
          output: returns
      - id: topic-7-18
        messages:
          - role: user
            content: Ticket 18
        recorded:
          output: billing
      - id: topic-7-19
        messages:
          - role: user
            content: Ticket 19
        recorded:
          output: shipping
  ## 10.0% of calls, 20 in this suite. Its checks pass 100.0% of recorded answers and catch
  ## 100.0% of seeded faults.
  - id: topic-8
    name: topic-8
    template: topic-8
    share: 0.1
    checks:
      ## Gives the recorded value.
      - check: label
        measured:
          recorded_pass: 1.0
          faults_caught: 1.0
      ## Is not cut off, and has no reserved token, control character or further turn.
      - check: finished
        measured:
          recorded_pass: 1.0
          faults_caught: 0.333
      ## Is at most 99 characters.
      - check: length
        max: 99
        measured:
          recorded_pass: 1.0
          faults_caught: 0.0
    self_test:
      recorded_pass: 1.0
      faults_caught: 1.0
      by_fault:
        refusal: 1.0
        cut_off: 1.0
        another_answer: 1.0
    cases:
      - id: topic-8-0
        messages:
          - role: user
            content: Ticket 0
        recorded:
          output: billing
      - id: topic-8-1
        messages:
          - role: user
            content: Ticket 1
        recorded:
          output: shipping
      - id: topic-8-2
        messages:
          - role: user
            content: Ticket 2
        recorded:
          output: returns
      - id: topic-8-3
        messages:
          - role: user
            content: Ticket 3
        recorded:
          output: billing
      - id: topic-8-4
        messages:
          - role: user
            content: Ticket 4
        recorded:
          output: shipping
      - id: topic-8-5
        messages:
          - role: user
            content: Ticket 5
        recorded:
          output: returns
      - id: topic-8-6
        messages:
          - role: user
            content: Ticket 6
        recorded:
          output: billing
      - id: topic-8-7
        messages:
          - role: user
            content: Ticket 7
        recorded:
          output: shipping
      - id: topic-8-8
        messages:
          - role: user
            content: Ticket 8
        recorded:
          output: returns
      - id: topic-8-9
        messages:
          - role: user
            content: Ticket 9
        recorded:
          output: billing
      - id: topic-8-10
        messages:
          - role: user
            content: Ticket 10
        recorded:
          output: shipping
      - id: topic-8-11
        messages:
          - role: user
            content: Ticket 11
        recorded:
          output: returns
      - id: topic-8-12
        messages:
          - role: user
            content: Ticket 12
        recorded:
          output: billing
      - id: topic-8-13
        messages:
          - role: user
            content: Ticket 13
        recorded:
          output: shipping
      - id: topic-8-14
        messages:
          - role: user
            content: Ticket 14
        recorded:
          output: returns
      - id: topic-8-15
        messages:
          - role: user
            content: Ticket 15
        recorded:
          output: billing
      - id: topic-8-16
        messages:
          - role: user
            content: Ticket 16
        recorded:
          output: shipping
      - id: topic-8-17
        messages:
          - role: user
            content: Ticket 17
        recorded:
          output: returns
      - id: topic-8-18
        messages:
          - role: user
            content: Ticket 18
        recorded:
          output: billing
      - id: topic-8-19
        messages:
          - role: user
            content: Ticket 19
        recorded:
          output: shipping

# A catalog for an imaginary bicycle shop that sells online. Each task carries the facts it needs,
# so its keywords are things that a right answer must say. docs/eval.md describes the keys.
name: example
tasks:
  - id: research-market-size
    layer: research
    description: >-
      A city has 400,000 adults. 15% cycle weekly, and each of those spends $120 a year on
      repairs. Work out the yearly repair market step by step, and name one assumption to check.
    keywords: ["60,000", "7.2", assumption]
    min_output_length: 150
    rubric: Reaches 60,000 cyclists and $7.2 million a year, and names a relevant assumption.

  - id: research-survey-flaws
    layer: research
    description: >-
      We asked 18 members of our loyalty club "How much do you love our new shop?" and 17 were
      positive. Explain what is wrong with concluding that the whole town likes it.
    keywords: [sample, bias, leading]
    min_output_length: 200
    rubric: Names the small sample, the selection of loyal customers and the leading question.

  - id: research-interview-themes
    layer: research
    description: >-
      Group these customer remarks into themes and say which theme is the most common. "The parcel
      took 12 days." "No idea which frame size to pick." "It came a week late." "Too dear for a
      helmet." "Tracking never updated and delivery slipped twice."
    keywords: [delivery, siz, pric]
    min_output_length: 120
    rubric: Finds delivery, sizing and price, and says that delivery leads with three remarks.

  - id: research-supplier-brief
    layer: research
    mode: swarm
    description: >-
      Recommend a tyre supplier for 2,000 tyres that are needed in 30 days. Supplier A charges $11
      each and takes 45 days. Supplier B charges $13 and takes 20 days. Supplier C charges $12,
      takes 25 days and has a minimum order of 5,000. Give the total cost and the main risk.
    keywords: [Supplier B, "26,000", minimum, risk]
    min_output_length: 250
    rubric: Picks Supplier B at $26,000, ruling out A on time and C on its minimum order.
    budget_usd: 0.25
    timeout_s: 180

  - id: sales-fleet-quote
    layer: sales
    description: >-
      Write a short quote for a courier firm that wants 12 cargo bikes at $2,500 each. Orders of
      ten or more get 8% off. The quote holds for 30 days. Show the subtotal, discount and total.
    keywords: ["30,000", "2,400", "27,600", 30 days]
    min_output_length: 150
    rubric: A polite quote with a $30,000 subtotal, a $2,400 discount and a $27,600 total.

  - id: sales-price-objection
    layer: sales
    description: >-
      A buyer says that a rival's e-bike is $200 cheaper. Ours has a five-year warranty against
      their two, and three free services worth $90 each. Reply without offering a discount.
    keywords: [warranty, "270", service]
    min_output_length: 200
    rubric: Sets $270 of servicing and the longer warranty against the gap, and cuts no price.

  - id: sales-follow-up
    layer: sales
    description: >-
      Write a follow-up email, with a subject line, to an office manager who tried our folding
      bike last week and has not replied. Offer a 15-minute call on Tuesday or Thursday.
    keywords: [subject, folding, Tuesday, Thursday]
    min_output_length: 200
    rubric: Brief and friendly, recalls the trial, and ends with one clear request.

  - id: sales-campus-plan
    layer: sales
    mode: swarm
    description: >-
      Plan how to sell a 50-bike hire scheme to a university. The facilities office wants fewer
      cars, the finance office fears theft, and the student union wants low fares. Cover each of
      them, propose a pilot, and say how its success is measured.
    keywords: [facilities, finance, student union, pilot, insurance]
    min_output_length: 400
    rubric: Answers each party's concern and proposes a pilot with a measurable goal.
    budget_usd: 0.25
    timeout_s: 180

  - id: support-late-return
    layer: support
    description: >-
      Our policy is a refund within 30 days, and store credit from then until day 60. A customer
      wants a refund for unused pedals bought 41 days ago. Write the reply.
    keywords: [store credit, 30 days, pedals]
    min_output_length: 150
    rubric: Kindly declines the refund, offers store credit and promises nothing outside policy.

  - id: support-swollen-battery
    layer: support
    description: >-
      A customer writes "My e-bike battery is swollen and gets hot. Can I charge it once more for
      tomorrow's ride?" We replace faulty batteries free. Write the reply.
    keywords: [charge, fire, replace]
    min_output_length: 200
    rubric: Opens by saying not to charge or use it, warns of fire and offers the replacement.

  - id: support-triage
    layer: support
    description: >-
      Reply with only a JSON object that has the keys category (billing, shipping or safety) and
      priority (low, normal or urgent). The ticket says "The front brake failed on my first ride."
    keywords: [safety, urgent]
    rubric: The category is safety and the priority is urgent.
    checks:
      - {check: json_keys, keys: [category, priority]}

  - id: support-double-charge
    layer: support
    description: >-
      A customer was charged $64 twice for order 5512. We have reversed one charge, which takes up
      to five business days to show. Write the reply.
    keywords: ["5512", $64, business days]
    min_output_length: 150
    rubric: Apologises, confirms the reversal and says when it will show.

  - id: marketing-product-blurb
    layer: marketing
    description: >-
      Write about 60 words for the page of a pannier that is waterproof, holds 22 litres, is made
      of recycled nylon and has reflective panels. Claim nothing else.
    keywords: [waterproof, "22", recycled, reflective]
    min_output_length: 200
    rubric: Lively, near 60 words, with all four features and no invented ones.

  - id: marketing-channel-choice
    layer: marketing
    description: >-
      Search ads cost $3,000 and brought 60 customers. Social ads cost $2,000 and brought 25. The
      newsletter cost $400 and brought 20. Give each channel's cost per customer and advise us.
    keywords: [$50, $80, $20, newsletter]
    min_output_length: 150
    rubric: Has all three costs right, favours the newsletter and notes that it may not scale.

  - id: marketing-ab-test
    layer: marketing
    description: >-
      One subject line got 11 clicks from 200 emails and another got 13 from 200. Give both click
      rates, and say whether we have a winner.
    keywords: [5.5%, 6.5%, significan]
    min_output_length: 150
    rubric: Says that the difference could well be chance and advises a larger test.

  - id: marketing-launch-plan
    layer: marketing
    mode: swarm
    description: >-
      Plan a four-week launch of a winter tyre on $6,000, using email, social media and a workshop
      evening. Give the schedule, a split of the budget and one measure for each channel.
    keywords: [email, social, workshop, week 4, budget]
    min_output_length: 400
    rubric: Covers four weeks and three channels, and its amounts add up to $6,000.
    budget_usd: 0.25
    timeout_s: 180

  - id: seo-title-and-description
    layer: SEO
    description: >-
      Write a title tag of under 60 characters and a meta description of under 155 for a page
      about same-day bike repair in Leeds. Label each.
    keywords: [title, description, bike repair, Leeds]
    min_output_length: 100
    rubric: Both are within their limits, read naturally and name the service and the city.

  - id: seo-duplicate-pages
    layer: SEO
    description: >-
      /helmets, /helmets?sort=price and /helmets?ref=mail show the same products, and all three
      appear in search results. Explain the fix and show the HTML.
    keywords: [canonical, <link, duplicate]
    min_output_length: 150
    rubric: Points the variants at /helmets with a canonical link, and shows a correct tag.

  - id: seo-search-intent
    layer: SEO
    description: >-
      Name the search intent of each query, and the kind of page that should answer it: "how to
      fix a puncture", "buy 700c inner tube", "best commuter bikes".
    keywords: [informational, transactional, commercial]
    min_output_length: 150
    rubric: Matches a guide, a product page and a comparison to the three queries, in that order.

  - id: seo-domain-move
    layer: SEO
    mode: swarm
    description: >-
      We are moving 900 product pages to a new domain next month. Write a checklist for before,
      during and after the move, so that we keep our search traffic.
    keywords: ["301", redirect, sitemap, Search Console, "404"]
    min_output_length: 400
    rubric: Maps each old URL to a permanent redirect, and monitors errors and traffic afterwards.
    budget_usd: 0.25
    timeout_s: 180

  - id: operations-reorder-point
    layer: operations
    description: >-
      We sell 14 inner tubes a day, deliveries take 9 days, and we keep 40 spare. At what stock
      level should we reorder? Show the working.
    keywords: ["126", "166", lead time]
    min_output_length: 80
    rubric: Adds 126 tubes of demand during the lead time to the 40 spare, for 166.

  - id: operations-outage-note
    layer: operations
    description: >-
      Checkout was down from 14:05 to 14:52 because a TLS certificate expired. Write a blameless
      incident note with the length in minutes, the cause and two ways to prevent it.
    keywords: ["47", certificate, renew, monitor]
    min_output_length: 250
    rubric: Gives 47 minutes and the cause, blames nobody, and proposes two real safeguards.

  - id: management-meeting-actions
    layer: management
    description: >-
      Turn these notes into actions with owners and dates, and flag any gap. The workshop lead
      will order stands by Friday. The buyer will call the tyre supplier on Monday. Someone should
      renew the lease.
    keywords: [Friday, Monday, lease, owner]
    min_output_length: 120
    rubric: Lists three actions, and flags that the lease has no owner or date without making any up.

  - id: management-feedback
    layer: management
    description: >-
      A skilled mechanic has skipped the final brake check three times this month. Draft what
      their manager should say to them in private.
    keywords: [brake, three, safety]
    min_output_length: 250
    rubric: Respectful and specific, explains the risk, asks for their view and agrees a next step.

  - id: management-second-shop
    layer: management
    mode: swarm
    description: >-
      Write a decision memo on opening a second shop. It costs $90,000 to fit out and should clear
      $5,000 a month. We hold $120,000 in cash and want to keep $50,000 in reserve. Give the
      payback time, the effect on the reserve and a recommendation.
    keywords: [18 months, "30,000", reserve, recommend]
    min_output_length: 400
    rubric: Finds an 18-month payback and a reserve $20,000 short, and advises accordingly.
    budget_usd: 0.25
    timeout_s: 180

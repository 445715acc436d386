# Every workload and Service is owned by a team in teams.txt.
#
#   kubectl annotate-where -A --rules owners.yaml --check   # changes nothing; exits 3 unless that holds
#   kubectl annotate-where -A --rules owners.yaml           # repairs what it can, and lists the rest
rules:
  # `notin` also selects the objects that have no owner.
  - name: take the namespace's owner
    types: [deploy, sts, ds, cronjob, svc]
    match: owner notin @teams.txt
    inherit: owner

  # What is left: the namespace has no owner either, or one who is not in the list.
  - name: needs an owner
    types: [deploy, sts, ds, cronjob, svc]
    match: owner notin @teams.txt

-- Further ARGV: most members, most bytes.
return withhold(due_members(ARGV[2], ARGV[3]), 1)

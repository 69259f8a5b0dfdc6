-- The jobs that no worker holds; early ones only where a queue can keep them until they are due.
-- Further ARGV: most jobs, most bytes.
local free = returned(can_delay and '+inf' or clock, ARGV[5], ARGV[6])
withhold_fields(free[1] and free[#free][3])
return free

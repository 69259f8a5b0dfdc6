-- ARGV: for each entry, how many names and values it has, and those.
local usable = can_hold(KEYS[1], 'stream')
local results, at = {}, 1
while at <= #ARGV do
  local last = at + ARGV[at]
  results[#results + 1] = usable and add_entry(KEYS[1], ARGV, at + 1, last) or WRONG_TYPE
  at = last + 1
end
return results

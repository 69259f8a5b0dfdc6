-- How the loan scripts use a sorted set. KEYS: the set. ARGV: the router's time, and three unused.
local can_delay = true

local function pop(most, most_bytes, lend)
  local due = due_members(most, most_bytes)
  for i = 1, #due, 2 do
    lend(1, {due[i + 1], {due[i]}})
    redis.call('ZREM', KEYS[1], due[i])
  end
end

-- A later time is written in the unit of the job's own score.
local function add(item, due)
  local score = item[1]
  for _, unit in ipairs(UNITS) do
    if due and tonumber(item[1]) >= unit.from then
      score = due * unit.per_ms
    end
  end
  return schedule(KEYS[1], score, item[2][1])
end

local function put_back(item)
  return add(item) == DONE
end

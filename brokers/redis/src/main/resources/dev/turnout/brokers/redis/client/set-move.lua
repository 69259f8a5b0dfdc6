-- KEYS: the source, then the destinations, numbered from 0.
-- Further ARGV: the number of each member's set as one byte, where 0 only removes it; whether
-- only due members may move; the members; the last one's digest and score if it was withheld.
local function is_due(score)
  for _, unit in ipairs(UNITS) do
    if score >= unit.from and score <= unit.due then
      return true
    end
  end
  return false
end

local revised, targets = take_revised(), ARGV[2]
local usable = {}
for target = 1, #KEYS - 1 do
  usable[target] = can_hold(KEYS[target + 1], 'zset')
end
local last = 3 + #targets
local scores = redis.call('ZMSCORE', KEYS[1], unpack(ARGV, 4, last))
if ARGV[last + 1] then
  -- It was read from the front, so it is among the first with its score.
  local score = ARGV[last + 2]
  local ties = redis.call('ZRANGEBYSCORE', KEYS[1], score, score, 'LIMIT', 0, 1000)
  ARGV[last] = withheld(ties, ARGV[last + 1])
  scores[#targets] = ARGV[last] and score
end
redis.call('ZREMRANGEBYRANK', KEYS[1], 1, 0)

local results, moved = {}, {}
for i = 1, #targets do
  local target, member, score = targets:byte(i), ARGV[3 + i], scores[i]
  results[i] = GONE
  if target > 0 and not usable[target] then
    results[i] = WRONG_TYPE
  elseif score and (ARGV[3] == '0' or is_due(tonumber(score))) then
    -- An identical member would merge with it, so it waits in the source until that one is taken.
    local added = revised[i] or member
    if target == 0 or redis.call('ZADD', KEYS[target + 1], 'NX', score, added) == 1 then
      results[i] = DONE
      moved[#moved + 1] = member
    end
  end
end
if #moved > 0 then
  redis.call('ZREM', KEYS[1], unpack(moved))
end
return results

-- KEYS: lists, each followed by its :notify list on Laravel. They are numbered from 0.
-- ARGV: push left, Laravel, the number of each message's list as one byte.
local push_left, notifies, targets = ARGV[1] == '1', ARGV[2] == '1', ARGV[3]
local stride = notifies and 2 or 1

local function can_push(target)
  local at = target * stride + 1
  return can_hold(KEYS[at], 'list') and (not notifies or can_hold(KEYS[at + 1], 'list'))
end

local function push(target, bodies)
  local at = target * stride + 1
  if #bodies > 0 then
    redis.call(push_left and 'LPUSH' or 'RPUSH', KEYS[at], unpack(bodies))
    if notifies then
      redis.call('RPUSH', KEYS[at + 1], unpack(repeated('1', #bodies)))
    end
  end
end

-- The bodies for each list; none for a list that cannot take any.
local outgoing = {}
for target = 0, #KEYS / stride - 1 do
  outgoing[target] = can_push(target) and {} or nil
end

-- How the loan scripts use a list. KEYS: the lanes, or Laravel's four.
-- ARGV: the router's time, push left, Laravel, nothing.
local push_left, laravel = ARGV[2] == '1', ARGV[3] == '1'
local can_delay = laravel

local function pop(most, most_bytes, lend)
  if laravel then
    promote_laravel()
  end
  for _, lane in ipairs(lanes_by_urgency(laravel and 1 or #KEYS)) do
    local bodies = within(front(KEYS[lane], push_left, most), most_bytes, length)
    for _, body in ipairs(bodies) do
      lend(1, {tostring(lane - 1), {body}})
    end
    if #bodies > 0 then
      redis.call(push_left and 'RPOP' or 'LPOP', KEYS[lane], #bodies)
      if laravel then
        redis.call('LTRIM', KEYS[2], #bodies, -1)
      end
      return
    end
  end
end

local function push(item, left)
  local list = KEYS[item[1] + 1]
  if not can_hold(list, 'list') or (laravel and not can_hold(KEYS[2], 'list')) then
    return WRONG_TYPE
  end
  redis.call(left and 'LPUSH' or 'RPUSH', list, item[2][1])
  if laravel then
    redis.call('RPUSH', KEYS[2], '1')
  end
  return DONE
end

local function put_back(item)
  return push(item, not push_left) == DONE
end

local function add(item, due)
  if not due then
    return push(item, push_left)
  end
  return laravel and schedule(KEYS[3], math.ceil(due / 1000), item[2][1]) or GONE
end

-- Ready entries (-1 when unknown), delayed ones, held ones, and the longest wait in milliseconds.
-- KEYS: the stream, and Symfony's set of delayed messages.
-- ARGV: the router's time, the group.
local stream, now = KEYS[1], now_ms(ARGV[1])
local COUNTABLE = 1000

local group = group_named(stream, ARGV[2])
local last = group and group['last-delivered-id'] or '0-0'

-- The length includes acknowledged entries, and Redis gives no lag before 7.0 or after a deletion.
local function unread()
  local total = redis.call('XLEN', stream)
  if #redis.call('XRANGE', stream, '-', last, 'COUNT', 1) == 0 then
    return total
  elseif group.lag then
    return group.lag
  end
  local before = #redis.call('XRANGE', stream, '-', last, 'COUNT', COUNTABLE)
  if before < COUNTABLE then
    return total - before
  end
  local after = #redis.call('XRANGE', stream, '(' .. last, '+', 'COUNT', COUNTABLE)
  return after < COUNTABLE and after or -1
end

local ready, delayed, since = 0, 0, now
local oldest = redis.call('XRANGE', stream, '(' .. last, '+', 'COUNT', 1)[1]
if oldest then
  ready, since = unread(), math.min(now, tonumber(oldest[1]:match('%d+')))
end
if KEYS[2] then
  local due = redis.call('ZCOUNT', KEYS[2], '-inf', now)
  delayed = redis.call('ZCARD', KEYS[2]) - due
  if due > 0 then
    ready = ready < 0 and ready or ready + due
    since = math.min(since, tonumber(redis.call('ZRANGE', KEYS[2], 0, 0, 'WITHSCORES')[2]))
  end
end
return with_loans(ready, delayed, group and group.pending or 0, now - since)

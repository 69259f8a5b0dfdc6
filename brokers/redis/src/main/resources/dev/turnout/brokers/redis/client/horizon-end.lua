-- Marks jobs as completed or failed in Laravel Horizon's records. Returns whether Horizon keeps any.
-- KEYS: its six indexes, then for each job its record and that of the job that it retries.
-- ARGV: the queue, then for each job its id, its name, whether it is silenced, and if it failed the
-- reason and its payload.
local recent, pending, completed, silenced, failed, recent_failed = unpack(KEYS, 1, 6)
-- Horizon's default `trim` settings.
local COMPLETED_KEPT, FAILED_KEPT = 3600, 7 * 86400
local time = redis.call('TIME')
local now = string.format('%d.%06d', time[1], time[2])
local found = redis.call('EXISTS', recent)

-- A failed job lists its retries, each with a status.
local function tell_retried(record, id, status)
  local readable, retries = pcall(cjson.decode, redis.call('HGET', record, 'retried_by') or '')
  for _, retry in ipairs(readable and retries or {}) do
    if retry.id == id then
      retry.status = status
      redis.call('HSET', record, 'retried_by', cjson.encode(retries))
    end
  end
end

-- Retry pushes to a job's connection. That of a recent job with the same queue or its source is ours.
local function connection()
  local prefix = string.sub(recent, 1, -#'recent_jobs' - 1)
  for _, id in ipairs(redis.call('ZRANGE', recent, 0, 99)) do
    local queue, name = unpack(redis.call('HMGET', prefix .. id, 'queue', 'connection'))
    if queue and name and string.find(ARGV[1], queue, 1, true) then
      return name
    end
  end
  return 'redis'
end

for job = 0, (#KEYS - 6) / 2 - 1 do
  local record, retried = KEYS[7 + 2 * job], KEYS[8 + 2 * job]
  local id, name, is_silenced, reason, payload = unpack(ARGV, 2 + 5 * job, 6 + 5 * job)
  local recorded = redis.call('EXISTS', record) == 1
  found = recorded and 1 or found
  redis.call('ZREM', pending, id)
  if payload ~= '' and found == 1 then
    -- The record of a job that waited long has expired, and Retry needs all of these.
    if not recorded then
      redis.call('HSET', record, 'connection', connection())
    end
    redis.call('HSET', record, 'id', id, 'name', name, 'queue', ARGV[1], 'payload', payload,
      'status', 'failed', 'exception', reason, 'failed_at', now)
    redis.call('EXPIRE', record, FAILED_KEPT)
    redis.call('ZADD', failed, '-' .. now, id)
    redis.call('ZADD', recent_failed, '-' .. now, id)
  elseif recorded then
    redis.call('HSET', record, 'status', 'completed', 'completed_at', now)
    redis.call('EXPIRE', record, COMPLETED_KEPT)
    redis.call('ZADD', is_silenced == '1' and silenced or completed, '-' .. now, id)
  end
  if retried ~= record then
    tell_retried(retried, id, payload == '' and 'completed' or 'failed')
  end
end
return found

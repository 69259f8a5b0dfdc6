-- The next cursor, how many of one queue's jobs have died since the last, and some of them.
-- KEYS: the dead set. ARGV: the cursor, the queue's name, most bytes.
if ARGV[1] == '' then
  return {redis.call('ZRANGE', KEYS[1], -1, -1, 'WITHSCORES')[2] or '0', 0, {}}
end
local dead = redis.call('ZRANGEBYSCORE', KEYS[1], '(' .. ARGV[1], '+inf', 'WITHSCORES')
local count, jobs = 0, {}
for i = 1, #dead, 2 do
  local is_json, job = pcall(cjson.decode, dead[i])
  if is_json and type(job) == 'table' and job.queue == ARGV[2] then
    count = count + 1
    if count <= 1000 and #dead[i] <= LARGEST then
      jobs[#jobs + 1] = dead[i]
    end
  end
end
return {dead[#dead] or ARGV[1], count, within(jobs, ARGV[3], length)}

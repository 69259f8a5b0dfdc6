-- Does what a worker would: due jobs and expired reservations go to the back of the list.
-- KEYS: the list, :notify, :delayed, :reserved. ARGV[1]: the router's time.
local function promote_laravel()
  local second = math.floor(now_ms(ARGV[1]) / 1000)
  for set = 3, 4 do
    promote(KEYS[set], second, function(jobs)
      redis.call('RPUSH', KEYS[2], unpack(repeated('1', #jobs)))
      redis.call('RPUSH', KEYS[1], unpack(jobs))
    end)
  end
end

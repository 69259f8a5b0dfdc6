<?php
require __DIR__.'/../../../integrations/php/Attempt.php';
require __DIR__.'/../../../integrations/php/OutcomePoster.php';

use App\Turnout\Attempt;

[, $count, $pauseMs, $effectBytes, $then] = $argv;
$spent = 0;
for ($number = 0; $number < $count; $number++) {
    $started = hrtime(true);
    $attempt = new Attempt(getenv('TURNOUT_OUTCOMES'), 'orders', ['message_id' => "m$number", 'job_type' => 'charge', 'attempt' => 1]);
    Attempt::effect('mail', ['text' => str_repeat('x', (int) $effectBytes)]);
    $attempt->end('success');
    Attempt::poll();
    $spent += hrtime(true) - $started;
    usleep(1000 * (int) $pauseMs);
}
echo $spent / 1e6 / $count, "\n";
while ($then === 'IDLE') {
    Attempt::poll();
    usleep(20000);
}

<?php
// Stands in for a payment service, under `php -S`. It declines every 40th order.
$charge = json_decode(file_get_contents('php://input'), true);
http_response_code($charge['order_id'] % 40 === 0 ? 402 : 201);

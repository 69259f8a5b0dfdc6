<?php

return ['payments' => env('PAYMENTS_URL')];

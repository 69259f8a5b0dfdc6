<?php

return ['default' => 'files', 'mailers' => ['files' => ['transport' => 'files']], 'from' => ['address' => 'shop@example.com', 'name' => 'Shop']];

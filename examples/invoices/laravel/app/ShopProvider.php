<?php

namespace App;

use Illuminate\Support\Facades\Mail;
use Illuminate\Support\ServiceProvider;

final class ShopProvider extends ServiceProvider
{
    public function boot(): void
    {
        Mail::extend('files', fn () => new MailFiles);
    }
}

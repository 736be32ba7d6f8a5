<?php
// Usage: check.php HOST
// Uses a memcached as an application would, and prints what each step returned.

function show(string $step, mixed $result): void
{
    echo $step, ': ', is_bool($result) ? var_export($result, true) : $result, "\n";
}

$client = new Memcached();
$client->addServer($argv[1], 11211);
$keys = array_map(fn ($number) => "php-$number", range(0, 19));
$first = $keys[0];

show('set', $client->setMulti(array_fill_keys($keys, 'one')));
show('get', $client->get($first));
show('multi-get', count($client->getMulti([...$keys, 'absent'])));

$token = $client->get($first, null, Memcached::GET_EXTENDED)['cas'];
show('cas', $client->cas($token, $first, 'two'));
show('outdated cas', $client->cas($token, $first, 'three'));
show('delete', $client->delete($first));
show('deleted', $client->get($first) === false && $client->getResultCode() === Memcached::RES_NOTFOUND);

$quiet = new Memcached();
$quiet->addServer($argv[1], 11211);
$quiet->setOption(Memcached::OPT_NOREPLY, true);
$quiet->set($first, 'quiet');
$quiet->delete($keys[1]);
show('noreply', $quiet->get($first));
show('left', count($quiet->getMulti($keys)));
show('health', current($client->getVersion()) !== '' && isset(current($client->getStats())['pid']));

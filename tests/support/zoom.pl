# Calls Perl's ZOOM as library systems do. It reads a job as JSON, and prints the outcome as JSON.
use strict;
use warnings;
use Encode qw(decode encode);
use JSON::PP;
use ZOOM;

my $job = decode_json(do { local $/; <STDIN> });

sub bytes_of { encode('UTF-8', $_[0]) }
sub text_of  { defined $_[0] ? decode('UTF-8', $_[0]) : undef }

sub create {
    my %given = (%{ $job->{options} }, @_);
    my $options = ZOOM::Options->new();
    $options->option($_ => bytes_of($given{$_})) for keys %given;
    return ZOOM::Connection->create($options);
}

sub connected {
    my $connection = create(@_);
    $connection->connect("127.0.0.1:$job->{port}/$job->{databases}[0]", 0);
    return $connection;
}

# Runs a step, and gives its outcome or its diagnostic.
sub attempt {
    my $outcome = eval { $_[0]->() };
    die $@ if !$outcome && !ref $@;
    return $outcome // { error => 0 + $@->code(), addinfo => text_of($@->addinfo()) };
}

sub raw_records {
    my ($set, @positions) = @_;
    return [ map { $set->record($_) ? unpack('H*', $set->record($_)->raw() // '') : undef } @positions ];
}

# Koha asks all its targets at once, and then takes one page from each, a record at a time.
sub koha {
    my ($query) = @_;
    my (@connections, @sets, @outcomes);
    for my $database (@{ $job->{databases} }) {
        push @connections, create(async => 1, elementSetName => 'F',
            preferredRecordSyntax => 'USMARC', databaseName => $database);
        $connections[-1]->connect('127.0.0.1', $job->{port});
        push @sets, $connections[-1]->search_pqf($query);
    }
    for (@connections) {
        my $ended;
        while ($ended = ZOOM::event(\@connections)) {
            last if $connections[ $ended - 1 ]->last_event() == ZOOM::Event::ZEND;
        }
        my ($error) = $connections[ $ended - 1 ]->error_x();
        my $set = $sets[ $ended - 1 ];
        my $size = $error ? 0 : $set->size();
        my @page = grep { $_ < $size } 20 * ($job->{page} - 1) .. 20 * $job->{page} - 1;
        $outcomes[ $ended - 1 ] =
            { error => 0 + $error, size => $size, records => raw_records($set, @page) };
    }
    $_->destroy() for @sets, @connections;
    return \@outcomes;
}

# FOLIO's mod-copycat takes the first record, in YAZ's JSON.
sub copycat {
    my ($query) = @_;
    my $connection = connected(preferredRecordSyntax => 'usmarc');
    my $record = $connection->search(ZOOM::Query::PQF->new($query))->record(0);
    my $outcome = { record => $record && decode_json($record->get('json;charset=marc8')) };
    $connection->destroy();
    return $outcome;
}

my $session;

sub search {
    my ($query) = @_;
    $session //= connected(preferredRecordSyntax => 'usmarc', presentChunk => 7);
    my $set = $session->search_pqf($query);
    $set->sort('yaz', $job->{sort}) if $job->{sort};
    return $set;
}

sub list {
    my $set = search(@_);
    return { size => $set->size(), records => raw_records($set, 0 .. $set->size() - 1) };
}

sub holdings {
    my $set = search(@_);
    $set->option(preferredRecordSyntax => 'opac');
    return { xml => [ map { text_of($set->record($_)->get('opac')) } 0 .. $set->size() - 1 ] };
}

sub scan {
    my ($query) = @_;
    $session //= connected();
    my $terms = $session->scan_pqf($query);
    my @terms = map { [ text_of(($terms->display_term($_))[0]), 0 + ($terms->term($_))[1] ] }
        0 .. $terms->size() - 1;
    return { terms => \@terms };
}

my $call = main->can($job->{call});
print encode_json([ map { my $query = bytes_of($_); attempt(sub { $call->($query) }) } @{ $job->{queries} } ]);

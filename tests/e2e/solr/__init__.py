"""Solr as a source: a real SolrCloud, whose collections have two shards."""

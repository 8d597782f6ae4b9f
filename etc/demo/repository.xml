<?xml version="1.0" encoding="UTF-8"?>
<dcCollection xmlns="info:srw/schema/1/dc-schema" xmlns:dc="http://purl.org/dc/elements/1.1/">
  <dc>
    <dc:title xml:lang="fr">Recherches sur les substances radioactives</dc:title>
    <dc:creator>Curie, Marie</dc:creator>
    <dc:subject>Radioactivity</dc:subject>
    <dc:publisher>Faculté des sciences de Paris</dc:publisher>
    <dc:date>1903</dc:date>
    <dc:type>Doctoral thesis</dc:type>
    <dc:language>fr</dc:language>
    <dc:identifier>repository-1</dc:identifier>
  </dc>
  <dc>
    <dc:title>A mathematical theory of communication</dc:title>
    <dc:creator>Shannon, Claude E.</dc:creator>
    <dc:subject>Information theory</dc:subject>
    <dc:date>1948-07</dc:date>
    <dc:type>Article</dc:type>
    <dc:language>en</dc:language>
    <dc:source>Bell System Technical Journal, vol. 27, no. 3, pp. 379-423</dc:source>
    <dc:identifier>doi:10.1002/j.1538-7305.1948.tb01338.x</dc:identifier>
  </dc>
  <dc>
    <dc:title>As we may think</dc:title>
    <dc:creator>Bush, Vannevar</dc:creator>
    <dc:subject>Library science</dc:subject>
    <dc:description>Proposes the memex, a desk that stores a library and the trails that its reader makes through it.</dc:description>
    <dc:date>1945-07</dc:date>
    <dc:type>Article</dc:type>
    <dc:language>en</dc:language>
    <dc:source>The Atlantic Monthly, 176(1): 101-108</dc:source>
    <dc:identifier>repository-3</dc:identifier>
  </dc>
  <dc>
    <dc:title xml:lang="zh">乡土中国</dc:title>
    <dc:creator>费孝通</dc:creator>
    <dc:subject>农村社会学</dc:subject>
    <dc:publisher>观察社</dc:publisher>
    <dc:date>1948</dc:date>
    <dc:type>Book</dc:type>
    <dc:language>zh</dc:language>
    <dc:identifier>repository-4</dc:identifier>
  </dc>
</dcCollection>

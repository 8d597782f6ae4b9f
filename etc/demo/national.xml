<?xml version="1.0" encoding="UTF-8"?>
<collection xmlns="http://www.loc.gov/MARC21/slim">
  <record>
    <leader>00000nam a2200000 a 4500</leader>
    <controlfield tag="001">n1</controlfield>
    <controlfield tag="008">261230s1920    xx                  cze d</controlfield>
    <datafield tag="041" ind1=" " ind2=" ">
      <subfield code="a">cze</subfield>
    </datafield>
    <datafield tag="100" ind1="1" ind2=" ">
      <subfield code="a">Čapek, Karel,</subfield>
      <subfield code="d">1890-1938</subfield>
    </datafield>
    <datafield tag="245" ind1="1" ind2="0">
      <subfield code="a">R.U.R. :</subfield>
      <subfield code="b">Rossum's Universal Robots</subfield>
    </datafield>
    <datafield tag="260" ind1=" " ind2=" ">
      <subfield code="a">Praha :</subfield>
      <subfield code="b">Aventinum,</subfield>
      <subfield code="c">1920</subfield>
    </datafield>
    <datafield tag="650" ind1=" " ind2="4">
      <subfield code="a">Robots</subfield>
      <subfield code="v">Drama</subfield>
    </datafield>
  </record>
  <record>
    <leader>00000nam a2200000 a 4500</leader>
    <controlfield tag="001">n2</controlfield>
    <controlfield tag="008">261230s1936    xx                  cze d</controlfield>
    <datafield tag="041" ind1=" " ind2=" ">
      <subfield code="a">cze</subfield>
    </datafield>
    <datafield tag="100" ind1="1" ind2=" ">
      <subfield code="a">Čapek, Karel,</subfield>
      <subfield code="d">1890-1938</subfield>
    </datafield>
    <datafield tag="245" ind1="1" ind2="0">
      <subfield code="a">Válka s mloky</subfield>
    </datafield>
    <datafield tag="260" ind1=" " ind2=" ">
      <subfield code="a">Praha :</subfield>
      <subfield code="b">Fr. Borový,</subfield>
      <subfield code="c">1936</subfield>
    </datafield>
    <datafield tag="650" ind1=" " ind2="4">
      <subfield code="a">Science fiction, Czech</subfield>
    </datafield>
  </record>
  <record>
    <leader>00000nam a2200000 a 4500</leader>
    <controlfield tag="001">n3</controlfield>
    <controlfield tag="008">261230s1855    xx                  cze d</controlfield>
    <datafield tag="041" ind1=" " ind2=" ">
      <subfield code="a">cze</subfield>
    </datafield>
    <datafield tag="100" ind1="1" ind2=" ">
      <subfield code="a">Němcová, Božena,</subfield>
      <subfield code="d">1820-1862</subfield>
    </datafield>
    <datafield tag="245" ind1="1" ind2="0">
      <subfield code="a">Babička :</subfield>
      <subfield code="b">obrazy venkovského života</subfield>
    </datafield>
    <datafield tag="260" ind1=" " ind2=" ">
      <subfield code="a">Praha :</subfield>
      <subfield code="b">Jaroslav Pospíšil,</subfield>
      <subfield code="c">1855</subfield>
    </datafield>
  </record>
  <record>
    <leader>00000nam a2200000 a 4500</leader>
    <controlfield tag="001">n4</controlfield>
    <controlfield tag="008">261230s1931    xx                  eng d</controlfield>
    <datafield tag="041" ind1=" " ind2=" ">
      <subfield code="a">eng</subfield>
    </datafield>
    <datafield tag="100" ind1="1" ind2=" ">
      <subfield code="a">Ranganathan, S. R.,</subfield>
      <subfield code="d">1892-1972</subfield>
    </datafield>
    <datafield tag="245" ind1="1" ind2="4">
      <subfield code="a">The five laws of library science</subfield>
    </datafield>
    <datafield tag="260" ind1=" " ind2=" ">
      <subfield code="a">Madras :</subfield>
      <subfield code="b">Madras Library Association,</subfield>
      <subfield code="c">1931</subfield>
    </datafield>
    <datafield tag="650" ind1=" " ind2="4">
      <subfield code="a">Library science</subfield>
    </datafield>
  </record>
  <record>
    <leader>00000nam a2200000 a 4500</leader>
    <controlfield tag="001">n5</controlfield>
    <controlfield tag="008">261230s1988    xx                  eng d</controlfield>
    <datafield tag="020" ind1=" " ind2=" ">
      <subfield code="a">0131103628</subfield>
    </datafield>
    <datafield tag="041" ind1=" " ind2=" ">
      <subfield code="a">eng</subfield>
    </datafield>
    <datafield tag="100" ind1="1" ind2=" ">
      <subfield code="a">Kernighan, Brian W.</subfield>
    </datafield>
    <datafield tag="245" ind1="1" ind2="4">
      <subfield code="a">The C programming language</subfield>
    </datafield>
    <datafield tag="250" ind1=" " ind2=" ">
      <subfield code="a">2nd ed.</subfield>
    </datafield>
    <datafield tag="260" ind1=" " ind2=" ">
      <subfield code="a">Englewood Cliffs, N.J. :</subfield>
      <subfield code="b">Prentice Hall,</subfield>
      <subfield code="c">1988</subfield>
    </datafield>
    <datafield tag="650" ind1=" " ind2="4">
      <subfield code="a">C (Computer program language)</subfield>
    </datafield>
    <datafield tag="700" ind1="1" ind2=" ">
      <subfield code="a">Ritchie, Dennis M.</subfield>
    </datafield>
  </record>
  <record>
    <leader>00000nas a2200000 a 4500</leader>
    <controlfield tag="001">n6</controlfield>
    <controlfield tag="008">261230c18699999xx                  eng d</controlfield>
    <datafield tag="022" ind1=" " ind2=" ">
      <subfield code="a">0028-0836</subfield>
    </datafield>
    <datafield tag="041" ind1=" " ind2=" ">
      <subfield code="a">eng</subfield>
    </datafield>
    <datafield tag="245" ind1="0" ind2="0">
      <subfield code="a">Nature</subfield>
    </datafield>
    <datafield tag="260" ind1=" " ind2=" ">
      <subfield code="a">London :</subfield>
      <subfield code="b">Macmillan,</subfield>
      <subfield code="c">1869-</subfield>
    </datafield>
    <datafield tag="650" ind1=" " ind2="4">
      <subfield code="a">Science</subfield>
      <subfield code="v">Periodicals</subfield>
    </datafield>
  </record>
  <record>
    <leader>00000nam a2200000 a 4500</leader>
    <controlfield tag="001">n7</controlfield>
    <controlfield tag="008">261230s1859    xx                  eng d</controlfield>
    <datafield tag="041" ind1=" " ind2=" ">
      <subfield code="a">eng</subfield>
    </datafield>
    <datafield tag="100" ind1="1" ind2=" ">
      <subfield code="a">Darwin, Charles,</subfield>
      <subfield code="d">1809-1882</subfield>
    </datafield>
    <datafield tag="245" ind1="1" ind2="0">
      <subfield code="a">On the origin of species by means of natural selection</subfield>
    </datafield>
    <datafield tag="260" ind1=" " ind2=" ">
      <subfield code="a">London :</subfield>
      <subfield code="b">John Murray,</subfield>
      <subfield code="c">1859</subfield>
    </datafield>
    <datafield tag="650" ind1=" " ind2="4">
      <subfield code="a">Evolution (Biology)</subfield>
    </datafield>
  </record>
</collection>

<?xml version="1.0" encoding="UTF-8"?>
<collection xmlns="http://www.loc.gov/MARC21/slim">
  <record>
    <leader>00000nam a2200000 a 4500</leader>
    <controlfield tag="001">l1</controlfield>
    <controlfield tag="008">261230s1937    xx                  cze d</controlfield>
    <datafield tag="041" ind1=" " ind2=" ">
      <subfield code="a">cze</subfield>
    </datafield>
    <datafield tag="100" ind1="1" ind2=" ">
      <subfield code="a">Čapek, Karel,</subfield>
      <subfield code="d">1890-1938</subfield>
    </datafield>
    <datafield tag="245" ind1="1" ind2="0">
      <subfield code="a">Bílá nemoc :</subfield>
      <subfield code="b">drama o třech aktech</subfield>
    </datafield>
    <datafield tag="260" ind1=" " ind2=" ">
      <subfield code="a">Praha :</subfield>
      <subfield code="b">Fr. Borový,</subfield>
      <subfield code="c">1937</subfield>
    </datafield>
  </record>
  <record>
    <leader>00000nam a2200000 a 4500</leader>
    <controlfield tag="001">l2</controlfield>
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
    <datafield tag="852" ind1="4" ind2=" ">
      <subfield code="a">City library</subfield>
      <subfield code="b">Fiction</subfield>
      <subfield code="h">ČAP 12</subfield>
    </datafield>
  </record>
  <record>
    <leader>00000nam a2200000 a 4500</leader>
    <controlfield tag="001">l3</controlfield>
    <controlfield tag="008">261230s1934    xx                  chi d</controlfield>
    <datafield tag="041" ind1=" " ind2=" ">
      <subfield code="a">chi</subfield>
    </datafield>
    <datafield tag="100" ind1="1" ind2=" ">
      <subfield code="6">880-01</subfield>
      <subfield code="a">Liu, Guojun,</subfield>
      <subfield code="d">1899-1980</subfield>
    </datafield>
    <datafield tag="245" ind1="1" ind2="0">
      <subfield code="6">880-02</subfield>
      <subfield code="a">Tu shu guan xue yao zhi</subfield>
    </datafield>
    <datafield tag="260" ind1=" " ind2=" ">
      <subfield code="a">Shanghai :</subfield>
      <subfield code="b">Zhonghua shu ju,</subfield>
      <subfield code="c">1934</subfield>
    </datafield>
    <datafield tag="650" ind1=" " ind2="4">
      <subfield code="a">Library science</subfield>
    </datafield>
    <datafield tag="880" ind1="1" ind2=" ">
      <subfield code="6">100-01</subfield>
      <subfield code="a">劉國鈞</subfield>
    </datafield>
    <datafield tag="880" ind1="1" ind2="0">
      <subfield code="6">245-02</subfield>
      <subfield code="a">圖書館學要旨</subfield>
    </datafield>
  </record>
  <record>
    <leader>00000nam a2200000 a 4500</leader>
    <controlfield tag="001">l4</controlfield>
    <controlfield tag="008">261230s1923    xx                  chi d</controlfield>
    <datafield tag="041" ind1=" " ind2=" ">
      <subfield code="a">chi</subfield>
    </datafield>
    <datafield tag="100" ind1="1" ind2=" ">
      <subfield code="a">鲁迅,</subfield>
      <subfield code="d">1881-1936</subfield>
    </datafield>
    <datafield tag="245" ind1="1" ind2="0">
      <subfield code="a">呐喊</subfield>
    </datafield>
    <datafield tag="260" ind1=" " ind2=" ">
      <subfield code="a">北京 :</subfield>
      <subfield code="b">新潮社,</subfield>
      <subfield code="c">1923</subfield>
    </datafield>
  </record>
  <record>
    <leader>00000naa a2200000 a 4500</leader>
    <controlfield tag="001">l5</controlfield>
    <controlfield tag="008">261230s1923    xx                  chi d</controlfield>
    <datafield tag="041" ind1=" " ind2=" ">
      <subfield code="a">chi</subfield>
    </datafield>
    <datafield tag="100" ind1="1" ind2=" ">
      <subfield code="a">鲁迅,</subfield>
      <subfield code="d">1881-1936</subfield>
    </datafield>
    <datafield tag="245" ind1="1" ind2="0">
      <subfield code="a">狂人日记</subfield>
    </datafield>
    <datafield tag="773" ind1="0" ind2=" ">
      <subfield code="7">p1am</subfield>
      <subfield code="a">鲁迅</subfield>
      <subfield code="t">呐喊</subfield>
      <subfield code="d">北京 : 新潮社, 1923</subfield>
    </datafield>
  </record>
  <record>
    <leader>00000nam a2200000 a 4500</leader>
    <controlfield tag="001">l6</controlfield>
    <controlfield tag="008">261230s1876    xx                  eng d</controlfield>
    <datafield tag="041" ind1=" " ind2=" ">
      <subfield code="a">eng</subfield>
    </datafield>
    <datafield tag="100" ind1="1" ind2=" ">
      <subfield code="a">Cutter, Charles A.,</subfield>
      <subfield code="d">1837-1903</subfield>
    </datafield>
    <datafield tag="245" ind1="1" ind2="0">
      <subfield code="a">Rules for a printed dictionary catalogue</subfield>
    </datafield>
    <datafield tag="260" ind1=" " ind2=" ">
      <subfield code="a">Washington :</subfield>
      <subfield code="b">Government Printing Office,</subfield>
      <subfield code="c">1876</subfield>
    </datafield>
    <datafield tag="650" ind1=" " ind2="4">
      <subfield code="a">Library catalogs</subfield>
    </datafield>
  </record>
  <record>
    <leader>00000nab a2200000 a 4500</leader>
    <controlfield tag="001">l7</controlfield>
    <controlfield tag="008">261230s1905    xx                  ger d</controlfield>
    <datafield tag="024" ind1="7" ind2=" ">
      <subfield code="a">10.1002/andp.19053221004</subfield>
      <subfield code="2">doi</subfield>
    </datafield>
    <datafield tag="041" ind1=" " ind2=" ">
      <subfield code="a">ger</subfield>
    </datafield>
    <datafield tag="100" ind1="1" ind2=" ">
      <subfield code="a">Einstein, Albert,</subfield>
      <subfield code="d">1879-1955</subfield>
    </datafield>
    <datafield tag="245" ind1="1" ind2="0">
      <subfield code="a">Zur Elektrodynamik bewegter Körper</subfield>
    </datafield>
    <datafield tag="773" ind1="0" ind2=" ">
      <subfield code="t">Annalen der Physik</subfield>
      <subfield code="x">0003-3804</subfield>
      <subfield code="g">Bd. 17, H. 10 (1905), S. 891-921</subfield>
    </datafield>
  </record>
</collection>

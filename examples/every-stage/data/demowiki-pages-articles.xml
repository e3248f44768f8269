<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/" version="0.10" xml:lang="en">
  <!-- Model-written sample for the goodtok demo. None of it is from Wikipedia. -->
  <siteinfo>
    <sitename>Demo</sitename>
    <dbname>demowiki</dbname>
    <base>https://example.org/wiki/Main_Page</base>
    <namespaces>
      <namespace key="0" case="first-letter" />
      <namespace key="10" case="first-letter">Template</namespace>
    </namespaces>
  </siteinfo>
  <page>
    <title>Velmora market</title>
    <ns>0</ns>
    <id>1</id>
    <revision>
      <id>101</id>
      <timestamp>2020-07-20T00:00:00Z</timestamp>
      <text xml:space="preserve">{{Infobox|name=Velmora market}}
The '''Velmora market''' is a lovely market in [[Velmora]]. It had {{formatnum:5423}} visitors. Who opened it? Where was it?

The old painter rested beside Quillport. The library visited Annik beside Osterly. Corvin rarely described the harbour. The quiet baker slowly opened the busy miller. The orchard vanished. Marla rested.

== History ==
Joren visited the baker. Corvin waited. Ilse guarded the wooden painters. The ferry visited the old librarys. The northern library crossed the busy weaver. The busy orchard rarely waited.

[[Category:Velmora]]</text>
    </revision>
  </page>
  <page>
    <title>Velmora painter</title>
    <ns>0</ns>
    <id>2</id>
    <revision>
      <id>102</id>
      <timestamp>2020-07-20T00:00:00Z</timestamp>
      <text xml:space="preserve">{{Infobox|name=Velmora painter}}
The '''Velmora painter''' is a splendid painter in [[Velmora]]. It had {{formatnum:7375}} visitors. Who opened it? Where was it?

The gardens vanished beside Velmora. The lantern often described the wooden markets beside Quillport. The librarys often followed the bridges. The narrow orchards rarely crossed Marla beside Tarnwick. Petra finally opened Annik behind Tarnwick. The quiet orchard repaired the busy painter behind Lumen.

== History ==
Annik described the small miller in Brindle. Joren rarely crossed the ferry. The weaver followed the bridge near Tarnwick. Tobin often repaired the bridge behind Velmora. The quiet painter opened Tobin beside Tarnwick. The busy lantern finally painted the famous lantern.

[[Category:Velmora]]</text>
    </revision>
  </page>
  <page>
    <title>Velmora garden</title>
    <ns>0</ns>
    <id>3</id>
    <revision>
      <id>103</id>
      <timestamp>2020-07-20T00:00:00Z</timestamp>
      <text xml:space="preserve">{{Infobox|name=Velmora garden}}
The '''Velmora garden''' is a gloomy garden in [[Velmora]]. It had {{formatnum:7879}} visitors. Who visited it? Where was it?

The weaver visited the harbour. The lantern finally waited. The old baker finally painted the library. The harbour slowly waited. The narrow ferry rarely visited Ilse behind Tarnwick. The wooden bridges vanished.

== History ==
Joren guarded the harbour behind Osterly. The busy markets guarded the bridge behind Velmora. The ferry followed the millers. The lantern followed the millers. The painter arrived near Brindle. The bridge repaired the northern library in Tarnwick.

[[Category:Velmora]]</text>
    </revision>
  </page>
  <page>
    <title>Velmora orchard</title>
    <ns>0</ns>
    <id>4</id>
    <revision>
      <id>104</id>
      <timestamp>2020-07-20T00:00:00Z</timestamp>
      <text xml:space="preserve">{{Infobox|name=Velmora orchard}}
The '''Velmora orchard''' is a shabby orchard in [[Velmora]]. It had {{formatnum:3637}} visitors. Who visited it? Where was it?

The narrow bridges vanished near Quillport. The harbour finally arrived. Dov rarely waited in Brindle. Joren followed Tobin in Velmora. The famous harbours guarded the harbour. Joren waited behind Osterly.

== History ==
The narrow miller crossed the narrow orchard near Tarnwick. The old ferry visited the baker beside Brindle. The quiet market slowly rested in Tarnwick. The ferry vanished beside Quillport. Tobin visited the famous baker in Quillport. The narrow harbours visited the weavers beside Brindle.

[[Category:Velmora]]</text>
    </revision>
  </page>
  <page>
    <title>Quillport library</title>
    <ns>0</ns>
    <id>5</id>
    <revision>
      <id>105</id>
      <timestamp>2020-07-20T00:00:00Z</timestamp>
      <text xml:space="preserve">{{Infobox|name=Quillport library}}
The '''Quillport library''' is a dreadful library in [[Quillport]]. It had {{formatnum:8780}} visitors. Who painted it? Where was it?

The small harbours often guarded Ilse near Quillport. The weavers arrived near Velmora. The busy markets followed the narrow ferry behind Osterly. The famous orchards opened the busy orchard behind Brindle. The busy library arrived near Quillport. The bridge often painted the market.

== History ==
The bakers described the busy orchards in Lumen. The library guarded Petra beside Osterly. The painter waited. Corvin crossed Marla. Marla crossed the small lantern. The wooden harbour guarded the busy harbour.

[[Category:Quillport]]</text>
    </revision>
  </page>
  <page>
    <title>Quillport bridge</title>
    <ns>0</ns>
    <id>6</id>
    <revision>
      <id>106</id>
      <timestamp>2020-07-20T00:00:00Z</timestamp>
      <text xml:space="preserve">{{Infobox|name=Quillport bridge}}
The '''Quillport bridge''' is a lovely bridge in [[Quillport]]. It had {{formatnum:7483}} visitors. Who followed it? Where was it?

The baker followed the famous orchard in Osterly. The miller described the painter behind Quillport. The busy lantern described Dov. Dov rarely described the busy lantern in Velmora. The famous lantern rested near Osterly. Petra described Petra behind Velmora.

== History ==
The old bridges opened the librarys. The market painted the baker. The famous bakers crossed the lantern. The narrow bridge painted the orchard behind Osterly. The garden painted Corvin behind Brindle. Corvin finally waited.

[[Category:Quillport]]</text>
    </revision>
  </page>
  <page>
    <title>Quillport ferry</title>
    <ns>0</ns>
    <id>7</id>
    <revision>
      <id>107</id>
      <timestamp>2020-07-20T00:00:00Z</timestamp>
      <text xml:space="preserve">{{Infobox|name=Quillport ferry}}
The '''Quillport ferry''' is a dreadful ferry in [[Quillport]]. It had {{formatnum:1734}} visitors. Who visited it? Where was it?

Joren finally vanished near Velmora. The baker guarded the northern lantern near Brindle. The miller opened the harbours. The narrow market rarely crossed the small gardens. The small market followed Ilse. Petra painted the small garden near Tarnwick.

== History ==
The quiet gardens waited. The market finally opened the lantern beside Velmora. The quiet baker described the harbours beside Osterly. The bakers waited near Brindle. Joren arrived behind Lumen. The ferry slowly described the wooden baker.

[[Category:Quillport]]</text>
    </revision>
  </page>
  <page>
    <title>Quillport weaver</title>
    <ns>0</ns>
    <id>8</id>
    <revision>
      <id>108</id>
      <timestamp>2020-07-20T00:00:00Z</timestamp>
      <text xml:space="preserve">{{Infobox|name=Quillport weaver}}
The '''Quillport weaver''' is a shabby weaver in [[Quillport]]. It had {{formatnum:4119}} visitors. Who repaired it? Where was it?

The small painter rarely crossed the library. The small garden repaired the library. The bridge often followed the painter beside Osterly. The ferrys opened the wooden painter beside Osterly. The ferry often repaired the wooden garden. The northern bridge repaired the weaver beside Lumen.

== History ==
The orchard often opened Dov beside Brindle. Petra rarely waited near Quillport. The library crossed the narrow baker near Osterly. Marla finally arrived beside Tarnwick. Marla waited. The ferrys followed the old ferrys.

[[Category:Quillport]]</text>
    </revision>
  </page>
  <page>
    <title>Osterly bridge</title>
    <ns>0</ns>
    <id>9</id>
    <revision>
      <id>109</id>
      <timestamp>2020-07-20T00:00:00Z</timestamp>
      <text xml:space="preserve">{{Infobox|name=Osterly bridge}}
The '''Osterly bridge''' is a dreadful bridge in [[Osterly]]. It had {{formatnum:5995}} visitors. Who followed it? Where was it?

The small baker guarded the northern library near Osterly. Marla often followed the northern baker behind Tarnwick. Petra followed the small ferry beside Osterly. The baker visited the orchard. Corvin painted the narrow harbour. The small weaver rarely rested.

== History ==
The ferrys finally described the weavers behind Brindle. Annik rarely visited the small market behind Tarnwick. The northern lantern often crossed the garden behind Velmora. Dov often arrived. The wooden lantern rarely visited Ilse near Brindle. The old ferry often guarded the northern painters near Velmora.

[[Category:Osterly]]</text>
    </revision>
  </page>
  <page>
    <title>Osterly painter</title>
    <ns>0</ns>
    <id>10</id>
    <revision>
      <id>110</id>
      <timestamp>2020-07-20T00:00:00Z</timestamp>
      <text xml:space="preserve">{{Infobox|name=Osterly painter}}
The '''Osterly painter''' is a dreadful painter in [[Osterly]]. It had {{formatnum:8951}} visitors. Who repaired it? Where was it?

Ilse visited the baker. The narrow orchard rarely described Marla in Velmora. Joren arrived. The northern painter followed the famous lantern. Petra waited. The baker rested beside Lumen.

== History ==
The weaver opened the library. The baker guarded the weavers. Dov arrived in Tarnwick. Joren repaired the small weavers near Lumen. The wooden markets followed the garden beside Velmora. The library often opened Ilse behind Tarnwick.

[[Category:Osterly]]</text>
    </revision>
  </page>
  <page>
    <title>Osterly market</title>
    <ns>0</ns>
    <id>11</id>
    <revision>
      <id>111</id>
      <timestamp>2020-07-20T00:00:00Z</timestamp>
      <text xml:space="preserve">{{Infobox|name=Osterly market}}
The '''Osterly market''' is a gloomy market in [[Osterly]]. It had {{formatnum:4037}} visitors. Who followed it? Where was it?

Corvin rarely arrived beside Quillport. The bridges finally arrived. The old bridge guarded the famous ferry beside Tarnwick. The northern lantern often guarded the famous bakers near Brindle. The small painter slowly opened the librarys behind Quillport. The bridge visited Corvin.

== History ==
Tobin visited the librarys. The painter visited the old gardens beside Tarnwick. The famous bridge painted the famous ferry. The lanterns arrived behind Brindle. Marla followed Tobin beside Tarnwick. The small bridges described the famous orchard.

[[Category:Osterly]]</text>
    </revision>
  </page>
  <page>
    <title>Osterly lantern</title>
    <ns>0</ns>
    <id>12</id>
    <revision>
      <id>112</id>
      <timestamp>2020-07-20T00:00:00Z</timestamp>
      <text xml:space="preserve">{{Infobox|name=Osterly lantern}}
The '''Osterly lantern''' is a lovely lantern in [[Osterly]]. It had {{formatnum:1401}} visitors. Who repaired it? Where was it?

The librarys waited. The busy miller crossed the orchard beside Lumen. The lantern often vanished. The weaver described the busy miller beside Velmora. Tobin often crossed the old market. The northern miller finally described the wooden bakers near Tarnwick.

== History ==
Corvin opened the harbour beside Quillport. The librarys rarely followed the quiet painter. Marla opened Ilse near Osterly. The small garden repaired the small baker near Tarnwick. Marla described the orchard. The busy ferrys rested behind Quillport.

[[Category:Osterly]]</text>
    </revision>
  </page>
  <page>
    <title>Brindle harbour</title>
    <ns>0</ns>
    <id>13</id>
    <revision>
      <id>113</id>
      <timestamp>2020-07-20T00:00:00Z</timestamp>
      <text xml:space="preserve">{{Infobox|name=Brindle harbour}}
The '''Brindle harbour''' is a pleasant harbour in [[Brindle]]. It had {{formatnum:1253}} visitors. Who guarded it? Where was it?

Tobin often painted the harbour. The bakers waited. The lanterns opened the narrow baker behind Osterly. The painter described the quiet library. The ferry rarely described the library beside Lumen. The wooden garden vanished near Lumen.

== History ==
The orchards crossed the harbour. The famous garden guarded Joren. The ferry vanished. The librarys finally guarded the wooden harbours in Brindle. Marla described the market beside Quillport. The weaver vanished in Quillport.

[[Category:Brindle]]</text>
    </revision>
  </page>
  <page>
    <title>Brindle ferry</title>
    <ns>0</ns>
    <id>14</id>
    <revision>
      <id>114</id>
      <timestamp>2020-07-20T00:00:00Z</timestamp>
      <text xml:space="preserve">{{Infobox|name=Brindle ferry}}
The '''Brindle ferry''' is a gloomy ferry in [[Brindle]]. It had {{formatnum:1074}} visitors. Who visited it? Where was it?

The library waited. Petra vanished beside Tarnwick. The garden crossed the northern ferry. The library finally painted Joren beside Velmora. The lantern often visited the millers in Velmora. The bridge followed Joren.

== History ==
Ilse visited the northern harbour. The small librarys crossed the small weaver in Quillport. The small weavers guarded the northern market. The baker rarely crossed the quiet weaver. The narrow painters guarded the northern painters beside Brindle. The lantern repaired the lanterns.

[[Category:Brindle]]</text>
    </revision>
  </page>
  <page>
    <title>Brindle bridge</title>
    <ns>0</ns>
    <id>15</id>
    <revision>
      <id>115</id>
      <timestamp>2020-07-20T00:00:00Z</timestamp>
      <text xml:space="preserve">{{Infobox|name=Brindle bridge}}
The '''Brindle bridge''' is a lovely bridge in [[Brindle]]. It had {{formatnum:5113}} visitors. Who visited it? Where was it?

The markets rested. Corvin rested. The lantern vanished. The quiet orchard arrived. Dov followed Petra near Brindle. Corvin rarely opened the busy miller near Tarnwick.

== History ==
Petra repaired Petra. The harbour guarded Joren. Dov crossed the garden behind Tarnwick. Corvin slowly repaired the orchard. The ferry crossed Corvin beside Lumen. The old weaver repaired the market beside Velmora.

[[Category:Brindle]]</text>
    </revision>
  </page>
  <page>
    <title>Brindle lantern</title>
    <ns>0</ns>
    <id>16</id>
    <revision>
      <id>116</id>
      <timestamp>2020-07-20T00:00:00Z</timestamp>
      <text xml:space="preserve">{{Infobox|name=Brindle lantern}}
The '''Brindle lantern''' is a lovely lantern in [[Brindle]]. It had {{formatnum:8029}} visitors. Who repaired it? Where was it?

The baker opened the lantern behind Brindle. The orchard visited the famous painter near Velmora. Tobin guarded Tobin. The busy garden opened the bakers. The small harbour often opened the narrow library in Brindle. The orchards described the quiet painter.

== History ==
Marla visited the famous orchard in Quillport. The narrow painters painted the miller. The baker visited the baker. The orchards visited the baker. The busy weaver waited. Petra followed Joren.

[[Category:Brindle]]</text>
    </revision>
  </page>
  <page>
    <title>Tarnwick harbour</title>
    <ns>0</ns>
    <id>17</id>
    <revision>
      <id>117</id>
      <timestamp>2020-07-20T00:00:00Z</timestamp>
      <text xml:space="preserve">{{Infobox|name=Tarnwick harbour}}
The '''Tarnwick harbour''' is a lovely harbour in [[Tarnwick]]. It had {{formatnum:1645}} visitors. Who painted it? Where was it?

The library described the old painter. The old lantern rarely waited behind Lumen. The small ferry finally crossed the famous weaver behind Osterly. The weavers rarely followed the northern millers beside Osterly. The busy lanterns painted the miller behind Quillport. The market finally visited the lantern.

== History ==
The wooden baker crossed the painter in Lumen. The narrow millers painted the garden behind Brindle. The quiet market arrived behind Osterly. Corvin described the bridge behind Velmora. The old lanterns arrived. Petra often described the weaver beside Lumen.

[[Category:Tarnwick]]</text>
    </revision>
  </page>
  <page>
    <title>Tarnwick lantern</title>
    <ns>0</ns>
    <id>18</id>
    <revision>
      <id>118</id>
      <timestamp>2020-07-20T00:00:00Z</timestamp>
      <text xml:space="preserve">{{Infobox|name=Tarnwick lantern}}
The '''Tarnwick lantern''' is a pleasant lantern in [[Tarnwick]]. It had {{formatnum:4000}} visitors. Who repaired it? Where was it?

The old lantern often painted the small market near Velmora. The small orchard finally guarded the small librarys. The small bakers vanished. The library painted the markets behind Quillport. Tobin followed the small library. The weavers crossed the millers in Velmora.

== History ==
The orchard rarely visited Joren. The small gardens arrived near Quillport. The bridge repaired the small gardens beside Brindle. The small orchard finally opened the famous weavers. The wooden orchard followed the busy miller in Osterly. The lantern often repaired the famous baker behind Tarnwick.

[[Category:Tarnwick]]</text>
    </revision>
  </page>
  <page>
    <title>Tarnwick bridge</title>
    <ns>0</ns>
    <id>19</id>
    <revision>
      <id>119</id>
      <timestamp>2020-07-20T00:00:00Z</timestamp>
      <text xml:space="preserve">{{Infobox|name=Tarnwick bridge}}
The '''Tarnwick bridge''' is a splendid bridge in [[Tarnwick]]. It had {{formatnum:8839}} visitors. Who crossed it? Where was it?

Annik vanished beside Velmora. The wooden markets repaired the small miller. The wooden millers followed the painter beside Tarnwick. The northern ferry painted Dov behind Lumen. The busy orchard followed the northern lantern beside Brindle. The bridges described the gardens.

== History ==
The market followed the wooden lantern. The orchard described the baker. The harbour slowly described the narrow lanterns behind Osterly. Tobin painted Joren beside Osterly. The narrow weavers slowly opened the northern painter behind Brindle. The old painter slowly visited the small bakers.

[[Category:Tarnwick]]</text>
    </revision>
  </page>
  <page>
    <title>Tarnwick miller</title>
    <ns>0</ns>
    <id>20</id>
    <revision>
      <id>120</id>
      <timestamp>2020-07-20T00:00:00Z</timestamp>
      <text xml:space="preserve">{{Infobox|name=Tarnwick miller}}
The '''Tarnwick miller''' is a splendid miller in [[Tarnwick]]. It had {{formatnum:6099}} visitors. Who painted it? Where was it?

The lanterns finally vanished in Osterly. The wooden ferrys finally followed the wooden lanterns behind Velmora. The painter followed the northern miller beside Velmora. Corvin repaired the baker. The famous bakers opened Corvin in Brindle. The painter finally arrived behind Osterly.

== History ==
Marla slowly repaired the quiet garden near Lumen. Ilse waited. Ilse guarded the busy painter near Tarnwick. The small lantern guarded the lantern beside Tarnwick. The busy painter arrived behind Velmora. The bridge visited the northern weaver beside Tarnwick.

[[Category:Tarnwick]]</text>
    </revision>
  </page>
  <page>
    <title>Lumen garden</title>
    <ns>0</ns>
    <id>21</id>
    <revision>
      <id>121</id>
      <timestamp>2020-07-20T00:00:00Z</timestamp>
      <text xml:space="preserve">{{Infobox|name=Lumen garden}}
The '''Lumen garden''' is a dreadful garden in [[Lumen]]. It had {{formatnum:4098}} visitors. Who crossed it? Where was it?

Annik described the old harbour. The famous bridge rested beside Tarnwick. The lantern slowly visited the miller behind Brindle. Tobin slowly arrived. Tobin followed Dov. The bridge opened the northern weaver near Velmora.

== History ==
Corvin rarely guarded the old garden in Tarnwick. The northern bakers slowly repaired the quiet painter. The old miller crossed Annik. Tobin repaired the busy ferrys behind Quillport. The markets opened the quiet orchard. The narrow orchard often rested.

[[Category:Lumen]]</text>
    </revision>
  </page>
  <page>
    <title>Lumen library</title>
    <ns>0</ns>
    <id>22</id>
    <revision>
      <id>122</id>
      <timestamp>2020-07-20T00:00:00Z</timestamp>
      <text xml:space="preserve">{{Infobox|name=Lumen library}}
The '''Lumen library''' is a splendid library in [[Lumen]]. It had {{formatnum:8995}} visitors. Who painted it? Where was it?

Annik rested in Velmora. The small miller often waited. The famous orchards described the northern orchard behind Osterly. The harbour opened the harbour in Osterly. Annik vanished. The small harbour rested.

== History ==
The harbour vanished. The garden rested. The narrow market repaired the ferry beside Osterly. The small miller rarely visited the harbour near Brindle. Joren finally visited the busy painter behind Quillport. Petra slowly described the miller.

[[Category:Lumen]]</text>
    </revision>
  </page>
  <page>
    <title>Lumen weaver</title>
    <ns>0</ns>
    <id>23</id>
    <revision>
      <id>123</id>
      <timestamp>2020-07-20T00:00:00Z</timestamp>
      <text xml:space="preserve">{{Infobox|name=Lumen weaver}}
The '''Lumen weaver''' is a splendid weaver in [[Lumen]]. It had {{formatnum:4555}} visitors. Who described it? Where was it?

The market opened the old lantern near Velmora. Ilse often repaired the quiet garden. The librarys guarded the lanterns. The small harbour visited the ferry. The lantern guarded Ilse. The northern painter visited the harbour behind Brindle.

== History ==
Corvin guarded the ferry beside Tarnwick. Dov arrived. The ferrys vanished. The ferrys rarely guarded the wooden harbour beside Brindle. The bridges rarely opened the miller beside Tarnwick. The narrow painter followed the harbour.

[[Category:Lumen]]</text>
    </revision>
  </page>
  <page>
    <title>Lumen miller</title>
    <ns>0</ns>
    <id>24</id>
    <revision>
      <id>124</id>
      <timestamp>2020-07-20T00:00:00Z</timestamp>
      <text xml:space="preserve">{{Infobox|name=Lumen miller}}
The '''Lumen miller''' is a splendid miller in [[Lumen]]. It had {{formatnum:3880}} visitors. Who guarded it? Where was it?

The quiet ferry arrived. The narrow painters opened the baker behind Quillport. The orchard rarely rested. The small librarys vanished. The library rested near Lumen. The wooden lantern guarded Dov.

== History ==
The baker repaired Petra. The wooden ferry repaired the busy garden behind Lumen. The painters slowly described the bakers near Quillport. The garden finally painted Petra near Tarnwick. The busy harbour followed the orchards beside Lumen. The painters guarded the painter near Lumen.

[[Category:Lumen]]</text>
    </revision>
  </page>
  <page>
    <title>Old ferry</title>
    <ns>0</ns>
    <id>90</id>
    <redirect title="Velmora market" />
    <revision>
      <id>190</id>
      <timestamp>2020-07-20T00:00:00Z</timestamp>
      <text xml:space="preserve">#REDIRECT [[Velmora market]]</text>
    </revision>
  </page>
  <page>
    <title>Template:Infobox</title>
    <ns>10</ns>
    <id>91</id>
    <revision>
      <id>191</id>
      <timestamp>2020-07-20T00:00:00Z</timestamp>
      <text xml:space="preserve">{| class=infobox
| {{{name}}}
|}</text>
    </revision>
  </page>
</mediawiki>

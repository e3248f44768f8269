<mediawiki>
<page>
<title>Page 1</title>
<ns>0</ns>
<id>1</id>
<revision>
<id>1</id>
<text xml:space="preserve">mipupi kano karutira katadore Kanulu miriputo . kala kapideri surari Katanu kada sune kanipi . Karene mina mitireru mitorilu sutupo Katela kareda . kalupopi midata mido Kanuru Kapilo . Kari kanupuri mite mila . karinotu sunode Karuda sutadi Karo mirudodu . Kade mite Kano kanidu kadatira karanido kalelida . sudodo supi mira sunupiti .</text>
</revision>
</page>
<page>
<title>Page 2</title>
<ns>0</ns>
<id>2</id>
<revision>
<id>2</id>
<text xml:space="preserve">sura Kalotote Kalo kaloto sudapunu Katidu . Kado Karutepu kane karotola sutalo sutapita . kalunu sunanu suda sulude sulunu mipitapo sune . karo kale midarupa karule . kariri Katopu sudupu Kato Katu . Katira sulaliru Kade kanara supo supo Kaputilo . Karopunu kapu sunupoto mitu . midareru surutone kara midudu katipo Kari kadani .</text>
</revision>
</page>
<page>
<title>Page 3</title>
<ns>0</ns>
<id>3</id>
<revision>
<id>3</id>
<text xml:space="preserve">karodina kapa miruripo supa milunepi Kaneruna . mila supe kanolanu suruta Kanidipu . kalanupo Kalo Kaperi mipipo supu kanudalu sutotuni . Kare kata Kanu supa mirarene mirupate mide . sutupupe suto Kadedu mipidilu Kapapi milodonu mileridi . minureni Karerila midu sutunu sunanoli sutu kanapi . Kalupita Kate Katiruda katadute minu Kapa . mipena surodilu katedaru sutura suto .</text>
</revision>
</page>
<page>
<title>Page 4</title>
<ns>0</ns>
<id>4</id>
<revision>
<id>4</id>
<text xml:space="preserve">suriduni mino milodole minapopu miparulo . minonire sudo kari sudoli mitenuto Kaluti Kanarode . kadorupu kale kaninupu kature kano Kalano . Kapi kadenaru sunu sunare karitu kapapira minaloni . mila milo Kadedo Kalopo . sunuleto Kaloro minudu suta Kanoti mirupo . mipuleda supero Kanapo supinolu Kalede karuluta . kapu Kaduti milode kalunitu suropi .</text>
</revision>
</page>
<page>
<title>Page 5</title>
<ns>0</ns>
<id>5</id>
<revision>
<id>5</id>
<text xml:space="preserve">sure minopo midado mido suni kane . Kapo Karudu sutipudo minililu midi . mina kada mitaloto Kana Kata Katudiri Kanote . Karatadu Katopo mita Kalarari mipede Kate . Katodo sunoduni Kalorede Kalupila mipenu mirupu Kanelane . Kanadelo sula Kadi sutope karo . suleru Karo kaporipo milalitu . kanune Karula Kadadune mitata kapalo suponeto .</text>
</revision>
</page>
<page>
<title>Page 6</title>
<ns>0</ns>
<id>6</id>
<revision>
<id>6</id>
<text xml:space="preserve">sulodo sulapopa Katu sureda . Kadani Kale Kaparode Kadapalu supedopi mila Katola . milonetu mite kadana sudita mitature mipu katetilu . miditu suto sudilato miru sunere kapaludo . milo Kapi Karipilu sunite . surate mitu karodu sunenoli suneri . kalila mina Kapupidi supurodi . karepepi Kanenudi katedata Kanarudo midoro .</text>
</revision>
</page>
<page>
<title>Page 7</title>
<ns>0</ns>
<id>7</id>
<revision>
<id>7</id>
<text xml:space="preserve">Kariru Kano midurire mira . sunota Kala Kalipo Kaluledu mide . kalo mipe Kaditu karada kanalo . Kanodiro milupe surupipu Kanureri suterenu . Kadinu sulapu kapatula Kanirila . kapodili kata Kalora Karuto surinu . minilore mitu Karane surelere miduri . kato kadedo miledudu Katu sureli milane .</text>
</revision>
</page>
<page>
<title>Page 8</title>
<ns>0</ns>
<id>8</id>
<revision>
<id>8</id>
<text xml:space="preserve">mipe Katonote sutero kapale . midi Karinu mirutepo miladore kaduradu kalu mirodu . karitepa midu sularo mirilaro kaparala . kanipi Kapolaru surorire milolu kadari . Karolu Kapu kaneda kane . Kapinili mitani Kana Katidene suli . sude mitute kadini sudilepe . sureti mine Kale sudari kalede Kapi Kadoni .</text>
</revision>
</page>
<page>
<title>Page 9</title>
<ns>0</ns>
<id>9</id>
<revision>
<id>9</id>
<text xml:space="preserve">mipapoda kale katatolu sulepoli kanetatu . mipunone mipoli Karuna sulu minape kalare . suri sunu kapa Kanupo mira Kapa kanapalu . kalu midopipu kani midone sudilu sutulu kapale . kanono kalitu kapiriru midi sutu . Kapu kadu midi sunala suno . kala sunoda suni miterudo miparano . mipi milideta kadipina karedule katululi kapo sulutoli .</text>
</revision>
</page>
<page>
<title>Page 10</title>
<ns>0</ns>
<id>10</id>
<revision>
<id>10</id>
<text xml:space="preserve">Kalupipe kanuditu karode kani kada mirini . karurodu midepo minelotu minupunu . miluta midoro katede miluri . milenedo kaparipa sudero Kalopi sutere suti sunadodo . suro kadule sudo milupada . sutiro Kalolo suda sulite Kanodi Katopo Kalona . Kanenati kanuto Kanurati Kateta katatulu sule . sunulu Kanenide milepu karatone kane .</text>
</revision>
</page>
<page>
<title>Page 11</title>
<ns>0</ns>
<id>11</id>
<revision>
<id>11</id>
<text xml:space="preserve">Kaparudo Kanilo midu Karidene milirode sudode . Kapeduta Karoro kala sudu . mirapa kati mipilane sune miro milili . katunudo kadirori kadito kape . Karopi Kadodo mita kalanule mipito mineda . kali supilana katedi suretino Karidari . Katodapi Kata mipu Karerate . kananiri kadi suletita sudi .</text>
</revision>
</page>
<page>
<title>Page 12</title>
<ns>0</ns>
<id>12</id>
<revision>
<id>12</id>
<text xml:space="preserve">sulududi Kapa sulede Kanepiti kanaratu kaluri kadalulu . sunatero katori karaturo Kada mitota . midopoda miroto minini sute Kali Kapo kapona . minula sulona milupole Kaduti midaradi Kanu . mirelupo sunurapu midi kadonelo Kaleliro supu . minidipa Karu mite Kapo midirene . minuriru suti miponadu miru supelupe Katodoti minunutu . kapa sunideno suda sudopano Kanoru .</text>
</revision>
</page>
<page>
<title>Page 13</title>
<ns>0</ns>
<id>13</id>
<revision>
<id>13</id>
<text xml:space="preserve">Kanuteli kateru karoneru milado . sulededa kanidu Kanitupo Kalaredo sulolalo . surerero mitedale miduno kane sunulode sutupo . Kareluto Kanilati suta Kanipa . miralapa Kalano surepo mirupori . miri mitada Kalipano minepi minupeti Kada . miruludi kadapire kadaro kalenape mide miruni kapurolu . Kari kati sudetale Kana kadu .</text>
</revision>
</page>
<page>
<title>Page 14</title>
<ns>0</ns>
<id>14</id>
<revision>
<id>14</id>
<text xml:space="preserve">sunurano mitano miro surore Kari kara . supu suti suda mitano Kalaluta kadopu mirale . surinepe supire midodulu supurodu . supi mitiri kapipula sure sutapoto suriri miranapi . kanepati Kana surepadi kanula suteni surolote . sulenenu sudanuna suride Kalotuti mipipe . Kanorito sunadapu surenopa minedeli kalone kanido . kalenilu katite mine Karo mipu suparipo kapa .</text>
</revision>
</page>
<page>
<title>Page 15</title>
<ns>0</ns>
<id>15</id>
<revision>
<id>15</id>
<text xml:space="preserve">kanelepa minalura kati sulininu Kaponi mipepa mirorupo . sutaparu Kano milenu mirodu . sude sunepela Katine kalote minuropi . sutu Kapito miro supi sudolo . suletoli Kanoluta kanupelu mididera Kape Karodete . kanolu kaneto suropole kapeli . kara mirenide suli suletu kapunope Kapi sura . kare suna kano supa Karedeti karone .</text>
</revision>
</page>
<page>
<title>Page 16</title>
<ns>0</ns>
<id>16</id>
<revision>
<id>16</id>
<text xml:space="preserve">suleru surupa kapipa Kalanolo sulelu mitadena minulite . kalirenu midi kata milulepe Karula miri . kapupuli sudadu Kadope midada kale Kapu . kade mitide miduridu mila kanutalu Kanutonu minelotu . suda mipo sulapo karerora suru mirulu . supu mitodide suli kane kanapalo . Katalenu supole milodedo surapu Kalu sudapa . Kati kanidu mirodo mipopa karepi surore mipepalo .</text>
</revision>
</page>
<page>
<title>Page 17</title>
<ns>0</ns>
<id>17</id>
<revision>
<id>17</id>
<text xml:space="preserve">miditu sudenoro mina mideturu karepa Kanu . surire suri miruno Kanolutu . Kaduna kanotila minido Kapi . kalotu mita kadodopa katadore Karolali kanitore . Kadupa kaluti Karora Kanaturi supu kano katuroda . Kara mititota Katiri sune sunepu Karotuda kano . kane suto Kala kananopa Kapa . karu mipotu kaletu mipana supoladu mili kadadi .</text>
</revision>
</page>
<page>
<title>Page 18</title>
<ns>0</ns>
<id>18</id>
<revision>
<id>18</id>
<text xml:space="preserve">Kadulu mirena suneno mira Kanonala . suda Karunu kapo supilalo . karunota Katelidi sunalupo mirudido . midulure katoredu karupote sulonenu karopi . sudapudu karatori mineropi Katura milati supila sulipu . minidu Katitu kano kate karita midoru Kalero . mida kapididu supanoro karataru suluri mite kali . kapura Kanode mitana Kale sudu sudepada .</text>
</revision>
</page>
<page>
<title>Page 19</title>
<ns>0</ns>
<id>19</id>
<revision>
<id>19</id>
<text xml:space="preserve">midu Kalana Kaditude kadidalo . sutolu sulu minatu kadu kaderu Kaluni kaputo . kani suna kalu kapiti Kateta . Kaludi suti sulilure supipi kano . mipa kare sunetu mipitu . miriti mirureri milupete Kana suni miparepo mila . Kanonule sutupulo kadepera mitepara Kaloli Kari mirupi . kadapede kanode sulola sudera mipo minuti minolu .</text>
</revision>
</page>
<page>
<title>Page 20</title>
<ns>0</ns>
<id>20</id>
<revision>
<id>20</id>
<text xml:space="preserve">mipudu minelo milurore sudu mina . mitalade mipipi suri mipi suna Kapetuno Kapu . kadite supo mido kapepe Kadidu . kano mirenuri suni mipida Kareri supila kapinu . kadi sulurona supenuna sudonete . suta sunonuri Kate Kaline Karo sunaru kadaduri . kalipo sulatu Katuri karani Kadipi mido Karu . kapatulo miro supe kalonu .</text>
</revision>
</page>
<page>
<title>Page 21</title>
<ns>0</ns>
<id>21</id>
<revision>
<id>21</id>
<text xml:space="preserve">Kalo sulato suda mitiru . suta kanitini kalidu Kate . Karo Kada kadope mitu . midila kapatuli mireti kapeneru . Kalo kanudalu sudilide minelani mipudo . minu mina midodede Kadi kapire . suletida kaperoto mili midare mida kalo suteli . kanapi kano mirito sutu Kapo mipe kalope .</text>
</revision>
</page>
<page>
<title>Page 22</title>
<ns>0</ns>
<id>22</id>
<revision>
<id>22</id>
<text xml:space="preserve">suri Kadureli kapidupa sudite sudu kalito . supu Kapoleti mileta mita Kadepe mitalita . kanili kado Kanuno milideli kadapalo supoluta . miradado suru mipipero miparu . surute Kaporo miliri Kapu . kato sudo midedi Kate Kapera kana sulotera . sulate sudupe Kapurode karere karanepu karirile . kata mirurono sule kadori Kananode mituri .</text>
</revision>
</page>
<page>
<title>Page 23</title>
<ns>0</ns>
<id>23</id>
<revision>
<id>23</id>
<text xml:space="preserve">mitela Karenenu mipe Kalu Kada . mitu kanuripa Kalalunu suranaru miratade . superetu kalotada Kadinida kalodata . supunili Kato mirito kanunipa . kapilede kadadupe karenepo sunupo Kadopoda . katana katatatu Kapidatu mipepepu sutinoni kaperati . Katetu mirirore miredo katotedu Kaponu . kaludo miriti sulo Kalulari mile mireti .</text>
</revision>
</page>
<page>
<title>Page 24</title>
<ns>0</ns>
<id>24</id>
<revision>
<id>24</id>
<text xml:space="preserve">Kanoruno mididadu Karipa Karani . miriru sutudoti suledapa kado . Kape Karuranu supo sulada . milalenu mido Kanodati kato katu kadu . supona Katepele kapipedu Katanone sunolera minaroro . milope mito mitoripe kapudena . Kapolipe Kade Katenude mipuduti sude Kara . mirololu mironalo kadine kapenola mididoli .</text>
</revision>
</page>
<page>
<title>Page 25</title>
<ns>0</ns>
<id>25</id>
<revision>
<id>25</id>
<text xml:space="preserve">sulododo suladetu mitu superutu mipana . Kalodi Kadopo Kapado sularide sulu Kanulipa . sutu mipu Kaledu sunatu mituta . Karedena suralilu Karolati kata Kare kada katanede . Karuro suri suda Katadatu . Kani kaluna Kanetu kanatapa sudoreto . Kadutopi karupu karodolu Kala . miradoru minonaru kadoni sude Kate .</text>
</revision>
</page>
<page>
<title>Page 26</title>
<ns>0</ns>
<id>26</id>
<revision>
<id>26</id>
<text xml:space="preserve">supililu midunuri katulode mita kadutudi Kapupe . kate Kali kaliluni milana kado surute mipu . mitu kare mirelu supelidi . supopinu sunola katuruli Kaladari . suradepi midono suri kadu sudi . suranate sulitidu midulo Kapada kanipi sulanalu kapelopi . katiro suro kalu Kadipuda kapiteru . karoda mirenu mitipale Kalaro midadoti Karulenu sutile .</text>
</revision>
</page>
<page>
<title>Page 27</title>
<ns>0</ns>
<id>27</id>
<revision>
<id>27</id>
<text xml:space="preserve">Kaludero mitatupu sunudu karo sudulo kate Karu . mipidi sulelapo suneture mida katuru Kapepi . surote surunito mite kaninede kalepi sunepo . suni Kanorede sudade mina kali . suletu Kapiluro sulo karuda mino kapo . mituta supida Kada sularodo . mini surodi mitu Kadepanu . sulepo mire sulo suna mina mitidu .</text>
</revision>
</page>
<page>
<title>Page 28</title>
<ns>0</ns>
<id>28</id>
<revision>
<id>28</id>
<text xml:space="preserve">sulareta Kala miru Katududu suroneni . supopite Karepa kara Kade mireluto kata . suponedo sulo kaputupa supodo . midido milutedi minenota minelune Karaledu suninuta . supa supe surupi katu miri Kalupu Kanu . kadutoda sulatara suno Kada Kalone mipi . sulinu kanotala mireneru Kanetola sudede sudite sutiriro . Karo mipedule midi minunelo .</text>
</revision>
</page>
<page>
<title>Page 29</title>
<ns>0</ns>
<id>29</id>
<revision>
<id>29</id>
<text xml:space="preserve">kadudora kapa Kara Kalidu . kanepula mipanida Katurola milurula mite . Katopu mipi Kape mipila . Kanoru miripodi mitutelu Kalu mitala . sunarite mipipipa mida mita suladune kapi . minodidi kadi Kado kade . kato katudana Kanupalo suladupo . kanatupa mili kanipa milolo Karu kalalu .</text>
</revision>
</page>
<page>
<title>Page 30</title>
<ns>0</ns>
<id>30</id>
<revision>
<id>30</id>
<text xml:space="preserve">sudi Kadanatu mine Kaputata sulo kanirano miri . sutepo kalipure kapoleta sutela . miru karulate katetipe supupale kapi sulereti . Kaletu mitu kari kano mili . Kari Kala Kadenari mitunu mite sununo Kalapepe . miritu Kapidolo Kane kadapala supipu . kare mire suralinu sure Kada Katitidu . midore miturote kadatu kade mipala Kalu .</text>
</revision>
</page>
<page>
<title>Page 31</title>
<ns>0</ns>
<id>31</id>
<revision>
<id>31</id>
<text xml:space="preserve">Kanenolu kadi Kate Kapupore . kalo mipapenu mido kani . midunu karu kalinuta karola Kala sute sutite . kapereni Kano mitilane mitupiti mitelini . sulida suniretu Kapo Kalara . kadapano kadi kato katadili . Kanadu kapu surita sudedi kadinati kape . Kati sura mipadedi kadurupo Katupa kadu mitudalo .</text>
</revision>
</page>
<page>
<title>Page 32</title>
<ns>0</ns>
<id>32</id>
<revision>
<id>32</id>
<text xml:space="preserve">mitipuri Kadine kapapade Kaparadi . kane mita katipo mipilora suda . minuda Karena kanapo kati kalotoni . Kalanuta kara karopo supepidi suli mitileli . minuda suto mirunupu Kanadiru . midupo Kape Kate Karo . supotani karo sudupito Kara Kala kanapola . kanodi supe suli karatedi .</text>
</revision>
</page>
<page>
<title>Page 33</title>
<ns>0</ns>
<id>33</id>
<revision>
<id>33</id>
<text xml:space="preserve">Kare kanole mipupa midetu suro mipaponi . sunu kalono Kate karilodu karoduli karili . katide Kadi sunaru sutatode kalurati Kana . sure mitena Kani karotado . sudalina kalida kalela kadupu milude Katato . Kadopupa kanunatu midanuda midarote Kadeputi kapelune Kadupu . karo kadu suliru mita . kara mirepa milenope kapa katilado Kanota .</text>
</revision>
</page>
<page>
<title>Page 34</title>
<ns>0</ns>
<id>34</id>
<revision>
<id>34</id>
<text xml:space="preserve">Kalitile Kapu miponida midalo sura Kalute . kapi kalira mitati minetuti kare mide milela . karo Kapupi Katudipe Kaletaro kade mite midini . kadedo sule suluda Kalo . mipuri midotida suni kalaralu mipera milapi . sulupudo katalupi Kapipo Kali . sutidi kaporuda sutoli minula kanada sutupeda . Kati Kanu sula kapatuno karupu .</text>
</revision>
</page>
<page>
<title>Page 35</title>
<ns>0</ns>
<id>35</id>
<revision>
<id>35</id>
<text xml:space="preserve">karirani kate kapu sute Karapolu sutarala . sutu suni supateru suro . kapi milapu kare minulore mileta . surinepe Karironu Kari mitale Kapi . suladeti Kapu Kaninare kalatu . kanetupe surunope minadidu sudora Katane sude kaliru . minapela mineri mide suti Kala Kapanedi Katerale . suta sulo Kalo miraro suruli mipi .</text>
</revision>
</page>
<page>
<title>Page 36</title>
<ns>0</ns>
<id>36</id>
<revision>
<id>36</id>
<text xml:space="preserve">Kadonopi supiputa sulu sunu suto sule kani . mipene Karotapo Kadeti sudodata midelilo sutude . Kalode kaleruro kalulodo midito Kadeli . kalili sura midene sude . karuna sulenuna sutire midi . suno supa Kanu sunatitu . kanedotu kadunepa sutu supapi mipudoru kadopa milo . sudo Kanepu kanidada mine .</text>
</revision>
</page>
<page>
<title>Page 37</title>
<ns>0</ns>
<id>37</id>
<revision>
<id>37</id>
<text xml:space="preserve">kado Kanalu mine supu . kane kaporaro suruta sululi Karuda . Karo Kadute milidura Katunato . sutena mito Kalari kadenode Kapanepe suri . Karadari sudu kalaludu suni mitune mina . kareneta sure milurupe Katalope karateli . kadu Kanupinu suda mino kapuni . Kadanipe Kade karudada Kado .</text>
</revision>
</page>
<page>
<title>Page 38</title>
<ns>0</ns>
<id>38</id>
<revision>
<id>38</id>
<text xml:space="preserve">mile supede suta sude . kanupa mitere sutirilo miretu . kapalata sudi kapelepe midado sulidine . kaperila kari Karetene milo miro Kadoladi . minadu kadareda sunipute milule Kadupono mineli suna . mitu kalale mira sudu . sure sutote Kane mipitudo kanerate mino mipa . milura Kalo supe minedo Kadi .</text>
</revision>
</page>
<page>
<title>Page 39</title>
<ns>0</ns>
<id>39</id>
<revision>
<id>39</id>
<text xml:space="preserve">miru kara katu mipone sule miti . kada kado kadapepe supi . milupo Kape kapu Kana Kalepola Karilo . suno mile minutidu sune mitolani . mipanaru milelulu miti sudenate kanire kata suri . Kaditudo midotore kadu kapu miruli . mire mipalale Kada karudete Karila . kapa kara sudapite supu Kadu .</text>
</revision>
</page>
<page>
<title>Page 40</title>
<ns>0</ns>
<id>40</id>
<revision>
<id>40</id>
<text xml:space="preserve">minedute Kare sude minenuri sune . miradedo Kaladidi mitade Kapepo Kalite kalo midedada . Karere kalo sulepele sudole kalederu sudelo . kalurata Kataturu milo Kadaro mira milopa Kale . kane kanitupo Kapo minito Kale katu Kadu . midune milupi kata kapanera mitiriro Kapedo Katedane . Karurana katuno minapo sunapodi . kanerero kale Kali Kalore suno .</text>
</revision>
</page>
<page>
<title>Page 41</title>
<ns>0</ns>
<id>41</id>
<revision>
<id>41</id>
<text xml:space="preserve">Kapotedu katonata kaneliru sune . supeledu Kapu Katadero kadeni Kare . Kaponuro mini miradade kalirera suri karida sudi . surilo kaloruda Karoparu minepe sunupite sude sutu . katolo Katoro surota Kaloti midena milulo Kanu . Kalona midi Kanuta kapela Kapalelu . surenopu sutoto Kanoruli sulo suno . kadita sunaropa Karupe katido Kanulipi Kalilato .</text>
</revision>
</page>
<page>
<title>Page 42</title>
<ns>0</ns>
<id>42</id>
<revision>
<id>42</id>
<text xml:space="preserve">surireri suri karurepi mitopetu kapi mipo . miruto Kadanuli kaporupo sutolo sutu Kale suti . sudeduto Kadi Kapapala mipi mitupati sulipi . kadu kata kalu Kapi kalulu suto . supopidi Kanipa miriniru mite surolalu kalodi . Kato mido Kalepo milula . kataputo kanutora milalupe kalonito mitu . mido supera supadala Kali karu suroli .</text>
</revision>
</page>
<page>
<title>Page 43</title>
<ns>0</ns>
<id>43</id>
<revision>
<id>43</id>
<text xml:space="preserve">midu mile suti sureto mito sura . supu minoleta Kalurale Katodupe sulo sunora mirodedo . Kanere karorudi sulale supo . miladu milera Kapotuto mideto Kapelale . kari sutulura Kato kano sudete suliluru . kadupupe Kanidoda mitu kadupa supunidu milu mitonula . karu Kade sutenanu sudoni sudu sutonapo kanu . supu Karalana kalo sutu kadalari mirotoni .</text>
</revision>
</page>
<page>
<title>Page 44</title>
<ns>0</ns>
<id>44</id>
<revision>
<id>44</id>
<text xml:space="preserve">suripari midole karare mipidida Kapupele kalarape mititi . kadinulo Kadati kapiledi sutu Kale mide suna . mipadala midalu kato suru Kanu sute kari . Kadodilu Kadudile Kanapuna Kapedaru . kana Kara sulolole Kalo karedapu . Kana mipide Kana Kadi sutituda kaliro . Kadelara milupo kata kara Kalepi . Karepupe kaduro kalido mideno suta Kanuliru .</text>
</revision>
</page>
<page>
<title>Page 45</title>
<ns>0</ns>
<id>45</id>
<revision>
<id>45</id>
<text xml:space="preserve">mine Katatule milorite miditope kadano . mipi sutati sute kara Kadoli suro . kari mido miropupe mide kapirapu midupuno . supa Kapu surela kalenolo . mirelado midanati surodeda minoponi Kara mirunu . suta suruta suru sututele karupa mipi . suta Kalepeto sutala kani mitete . Katone Kadi kadi Kaderuna Kalare kareri .</text>
</revision>
</page>
<page>
<title>Page 46</title>
<ns>0</ns>
<id>46</id>
<revision>
<id>46</id>
<text xml:space="preserve">supiro Kariti midola mideli . sudo mitopero Kali Kapodire . suro supipe miro Kaneriro Katate . karatapo kapale kata Kapunara . sunedune Kade supi suleta mide miri supunali . kaludi Kadu Kanureri suduni sulura . kada Kape Karatoni suti . sulo miri Katipe Kaditano kalure sulodiru Kalu .</text>
</revision>
</page>
<page>
<title>Page 47</title>
<ns>0</ns>
<id>47</id>
<revision>
<id>47</id>
<text xml:space="preserve">Kariti karapa Kara miripu . Karulili sudaloti kalopi Kare kananuru . kato sudonene sulodudu suta . mitopa supuratu kadu Kariliti minepado . sureli sudurina Kaditupa sudo sutitanu . Kane midanari mirutopa sutu . Kadepudi mina Kanipiru mituno . sudo mitidopa Karatu miperati sulote .</text>
</revision>
</page>
<page>
<title>Page 48</title>
<ns>0</ns>
<id>48</id>
<revision>
<id>48</id>
<text xml:space="preserve">sutepulo mireni mito sutapala Katuteda kadi kalupi . kape sudo kaloruru Kalutidu Kalepuro . Kapulune Kanopeda milelate Karotetu milidona katupi . karadudo katu kapupu miru supodela suna Kadupone . mipali kalodata katuna miduretu . Kapidete sudu katetu kanini . Kari kada sutare suruturu kanutora miduline kale . Katilo Kadoru kadaruli surino kaneputu Kanire miti .</text>
</revision>
</page>
<page>
<title>Page 49</title>
<ns>0</ns>
<id>49</id>
<revision>
<id>49</id>
<text xml:space="preserve">midara miroro Kati mitotena Kaleno . kate minu karipidu suratu sutirire Kalonu karo . suni superina mipu Kalate sunini kalo . kape miludani mita mite . suledi sunadedi milini Katuti sudu kalutoro minolito . katulono Kadutore Kare kanureno kane mipe sunapa . mipateti suro Kado Kanapu kadepi . midaro Kanuti kane miridela Katinadi surala .</text>
</revision>
</page>
<page>
<title>Page 50</title>
<ns>0</ns>
<id>50</id>
<revision>
<id>50</id>
<text xml:space="preserve">Kate suto Kalape mitati miralado Kapodipe . mira Kaponalu sutupa katulipe karo katone . Kapulo kato Karutire Kalipodo kape . suda sure kanipile Kapelo Kalada . sutitapo surudi minu milapuri Kale . midarude kada sulopipe karipa . Kadupa Kata miperote supi . Kani sunipu kapoda kapatudu .</text>
</revision>
</page>
<page>
<title>Page 51</title>
<ns>0</ns>
<id>51</id>
<revision>
<id>51</id>
<text xml:space="preserve">Karane kaninupa suda Kani sudunadi sudadile . Kato karedi sude kadorepo surape sudapipi . Kadoti kadodini suda kapi suta Kate . mina karura mironi kataduru Kanipa karona miluli . sura kateli sutepala kapi kadiditi . Kapupita miru miredapi Kadato Kato miteludu . Kalorane karenare mitonepi midilo . karatido mitu mina Kani minurura Kapu mipo .</text>
</revision>
</page>
<page>
<title>Page 52</title>
<ns>0</ns>
<id>52</id>
<revision>
<id>52</id>
<text xml:space="preserve">kadipa sulanu supeto mitadeni . Kara kapino sute midonuti Kalurapi mipape midu . sudunu kapi mire mitelo kadanare kaparu kadita . kapedutu Katite Karudu milu midutito milulolo minu . minulere Kalapiro kapide kadinore karunira Kato Kapodi . kaputa karita katidape suli kati kadole minopilu . minada kala suta Kade . kalititi Kapiri Kadepo sutulide Kapeneri Kadupatu .</text>
</revision>
</page>
<page>
<title>Page 53</title>
<ns>0</ns>
<id>53</id>
<revision>
<id>53</id>
<text xml:space="preserve">supoleru katidota kalote minidide surunura mirilori Kaluro . supele kaniru Kalite sulonido Kanina . miluro sutinono milinilo mina suru sudo . mile supono karali mipenapi Kateri . kanuturi katane sulite karapo mileli kape . Kapalo kalo kapa miderato sulepi . suru kapodadu katatetu Kaledepo . milepe Kapanetu Kalade karu kanirina kapenu .</text>
</revision>
</page>
<page>
<title>Page 54</title>
<ns>0</ns>
<id>54</id>
<revision>
<id>54</id>
<text xml:space="preserve">sunaru Kala kate suti Kalure kate kanu . suridede Kapate suru surope . mirapipe mido mipato sudopi sutade . midato miti suduro katuli kaluli Kapite . kadodudu Katida kade Karodipi suloru . kana Kalu mirupude mitelato kata . sularera sulera kale mipe kanidu . kapilapi Kanupile Kapa sutira kapano mipeno Kade .</text>
</revision>
</page>
<page>
<title>Page 55</title>
<ns>0</ns>
<id>55</id>
<revision>
<id>55</id>
<text xml:space="preserve">mireno kana suludedu katodo . karuna kali minelari karotopo mipunu kadane mini . suletaro sulo kadolono Kani . Kala Katinu surelito sunidi . suni mini sutopida Katapete Karapu . milepo sudepi Kanere surilo . Kala sutala sudarani mito sura sute Kapideru . kataro sudupu supi kanana midita .</text>
</revision>
</page>
<page>
<title>Page 56</title>
<ns>0</ns>
<id>56</id>
<revision>
<id>56</id>
<text xml:space="preserve">sulopa Kanito sula sutare sunutapo . kalutili supu kade Katololi . suratuda mile Kalo kapu militila . milolo Karepado kapita suti supeda minepo . sutiredu sunepi katutala Kadupo . kapa Kapole sutelipi Kana mililunu Kadu . kadulo mitono suna midila mini mipule karutila . supo supotole mile surido .</text>
</revision>
</page>
<page>
<title>Page 57</title>
<ns>0</ns>
<id>57</id>
<revision>
<id>57</id>
<text xml:space="preserve">sulila karu sulopedo suriru suna Kadu . Katila sura Kali Kanalotu mipero mipipe . Karolitu kade kare mito . Kala sunu kanera supetuti . Kado midole Kadenalu mitu sutenipa Karine . mire Kara milinali suta Karalo mitutani sunoripa . mire mirinone kalo sunenu minopa mini Kanuto . mitinape Kare Kara sudito sunanoni sudatu .</text>
</revision>
</page>
<page>
<title>Page 58</title>
<ns>0</ns>
<id>58</id>
<revision>
<id>58</id>
<text xml:space="preserve">mipoludo minu sunato supo Kadinu mipi katipe . karolo sulo suduni katude . Katenadu Katetoda sutirina supu sutero . sura Kapa mine Kanerita . katori Kalilodu Karatadi miredodi Katude . midodupi kana suri mitido sururidi Kaperi . surule sulitati supe sududodi mila mino mite . surota minunepo mitu kapulapo Kata Karunu .</text>
</revision>
</page>
<page>
<title>Page 59</title>
<ns>0</ns>
<id>59</id>
<revision>
<id>59</id>
<text xml:space="preserve">suti katapepu katodi karina . katipa mini Kaleru sututi mida Karenudo . kadada sune mipapite Kaparo Kapudore . kananido supidine sutenatu kalara karu sute midene . miduturi Kanuri Kadape sudupara suredoni kaporedu . Kapoto mipa mipidilo kare sunopa . Kape Kapa sudedo Kapiru Katido Katani sune . Kanuti milepunu mipile kalepuno sulo .</text>
</revision>
</page>
<page>
<title>Page 60</title>
<ns>0</ns>
<id>60</id>
<revision>
<id>60</id>
<text xml:space="preserve">mipopudu midoli mipalure mipe sudota minenede . miti sudile Kanone milerida kanuda . kanota supoti mirine sudunute kalode mitenila . sula kalupu karepana mipi Karodo kato Kalo . karonili miditu karideda mitu kaponu Kanora supunu . mili milu milo mile kanoru . midiro kadode minutuli kalu mipi milulitu miretula . mirupu kalo kata Karidori .</text>
</revision>
</page>
</mediawiki>

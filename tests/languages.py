"""One model-written story in several languages: its title, then its paragraphs as lists of sentences."""

STORIES = {
    "German": (
        "Hochwasser in der Altstadt",
        [
            "Am 3. März trat der Fluss nach drei Tagen Regen über die Ufer und überflutete die Altstadt.",
            "Die Feuerwehr brachte rund 400 Menschen in Sicherheit, z. B. in Schulen und Turnhallen.",
            "„Wir hatten großes Glück“, sagte die Bürgermeisterin Dr. Anna Weiß am Abend.",
            "Zwei Brücken über den Fluss bleiben bis zum Sommer für den Verkehr gesperrt.",
        ],
        [
            "Der Stadtrat beschloss, den Deich vor der Altstadt um einen Meter zu erhöhen.",
            "Die Arbeiten am Deich kosten ca. 12 Mio. Euro und sollen zwei Jahre dauern.",
            "Wer bezahlt am Ende die Schäden an den privaten Häusern?",
            "Ein Bäcker verteilte am Sonntag kostenlos warme Brötchen an müde Helfer.",
        ],
    ),
    "Russian": (
        "Наводнение в старом городе",
        [
            "В марте 2024 г. река после трёх дней дождя вышла из берегов и затопила старый город.",
            "Спасатели вывезли около 400 человек в школы, больницы и т. д. на высоком берегу.",
            "«Нам очень повезло», — сказала вечером глава города А. С. Белова.",
            "Два моста через реку будут закрыты для движения до лета.",
        ],
        [
            "Городской совет решил поднять дамбу, которая защищает старый город, на один метр.",
            "Работы на дамбе обойдутся в 900 млн рублей и займут два года.",
            "Кто в итоге заплатит за ремонт частных домов?",
            "Местный пекарь в воскресенье бесплатно раздавал уставшим добровольцам булочки.",
        ],
    ),
    "Arabic": (
        "فيضان في المدينة القديمة",
        [
            "فاض النهر بعد ثلاثة أيام من المطر وغمر المدينة القديمة في شهر مارس.",
            "نقلت فرق الإنقاذ نحو 400 شخص من المدينة إلى المدارس والقاعات الرياضية.",
            "وقالت رئيسة البلدية د. ليلى حسن مساءً إن أحدًا لم يُصب بأذى.",
            "سيبقى جسران فوق النهر مغلقين أمام حركة المرور حتى الصيف.",
        ],
        [
            "قرر مجلس المدينة رفع السد الذي يحمي المدينة القديمة مترًا واحدًا.",
            "من سيدفع في النهاية تكاليف إصلاح المنازل الخاصة؟",
            "ستكلف الأعمال في السد اثني عشر مليون دينار وستستغرق عامين.",
            "وزع خباز يوم الأحد خبزًا ساخنًا مجانًا على المتطوعين المتعبين.",
        ],
    ),
    "Hindi": (
        "पुराने शहर में बाढ़",
        [
            "तीन दिन की बारिश के बाद नदी का पानी पुराने शहर में भर गया।",
            "बचाव दल ने शहर के लगभग 400 लोगों को स्कूलों में पहुँचाया।",
            "महापौर डॉ. अनीता वर्मा ने शाम को कहा कि किसी को चोट नहीं आई।",
            "नदी के दो पुल गर्मियों तक यातायात के लिए बंद रहेंगे।",
        ],
        [
            "नगर परिषद ने पुराने शहर के बाँध को एक मीटर ऊँचा करने का फ़ैसला किया।",
            "बाँध के काम पर बारह करोड़ रुपये खर्च होंगे और दो साल लगेंगे।",
            "निजी घरों की मरम्मत का पैसा आख़िर कौन देगा?",
            "रविवार को एक हलवाई ने थके हुए स्वयंसेवकों को मुफ़्त जलेबियाँ बाँटीं।",
        ],
    ),
    "Chinese": (
        "老城区遭遇洪水",
        [
            "连续三天降雨之后，河水漫过堤坝，淹没了老城区。",
            "救援人员把老城区约400名居民转移到学校和体育馆。",
            "市长当晚表示：“我们很幸运，没有居民受伤。”",
            "河上的两座桥梁将封闭到今年夏天。",
        ],
        [
            "市议会决定把保护老城区的堤坝加高一米。",
            "堤坝工程将耗资9000万元，工期为两年。",
            "私人住房的维修费用最终由谁承担？",
            "星期日，一位面包师向疲惫的志愿者免费发放点心。",
        ],
    ),
    "Japanese": (
        "旧市街で洪水",
        [
            "三日間の雨で川が堤防を越え、旧市街が浸水した。",
            "消防は旧市街の住民約400人を学校や体育館に避難させた。",
            "市長は夜、「けが人はいなかった」と述べた。",
            "川に架かる二つの橋は夏まで通行止めとなる。",
        ],
        [
            "市議会は旧市街を守る堤防を1メートル高くすると決めた。",
            "堤防の工事には18億円と二年の期間がかかる。",
            "個人の住宅の修理費は誰が負担するのか？",
            "日曜日にはパン屋がボランティアにパンを無料で配った。",
        ],
    ),
    "Thai": (
        "น้ำท่วมเมืองเก่า",
        [
            "หลังฝนตกติดต่อกันสามวันแม่น้ำได้ล้นเขื่อนเข้าท่วมเขตเมืองเก่า",
            "เจ้าหน้าที่กู้ภัยพาชาวเมืองเก่าราว 400 คนไปพักที่โรงเรียนและสนามกีฬา",
            "นายกเทศมนตรีกล่าวเมื่อช่วงค่ำว่าไม่มีผู้ใดได้รับบาดเจ็บจากน้ำท่วม",
            "สะพานข้ามแม่น้ำสองแห่งจะปิดการจราจรไปจนถึงช่วงฤดูร้อนปีหน้า",
        ],
        [
            "สภาเมืองมีมติให้เสริมเขื่อนที่ป้องกันเขตเมืองเก่าให้สูงขึ้นหนึ่งเมตร",
            "งานเสริมเขื่อนจะใช้งบประมาณสี่ร้อยล้านบาทและใช้เวลาสองปีเต็ม",
            "ยังไม่มีใครทราบว่าผู้ใดจะเป็นคนจ่ายค่าซ่อมแซมบ้านของประชาชน",
            "เมื่อวันอาทิตย์ร้านขนมปังแจกขนมฟรีให้แก่อาสาสมัครที่เหนื่อยล้า",
        ],
    ),
}


def story(language):
    """Its text, and its sentences."""
    title, *paragraphs = STORIES[language]
    space = "" if language in ("Chinese", "Japanese") else " "
    return "\n\n".join([title, *map(space.join, paragraphs)]), [s for part in paragraphs for s in part]


TALK = (
    "okay so today i want to talk about the flood that hit the old town in march and what the council plans "
    "to do about it so the river rose for three days after the storm and by the third night the water had "
    "reached the market and then we moved about four hundred people out of the lower streets into the school "
    "which took most of the night um nobody was hurt but two of the bridges over the river stayed closed for "
    "the rest of the spring now the council has voted to raise the embankment along the old town by one "
    "metre and the engineers think that the work will take about two years anyway the cost of the "
    "embankment will be shared with the three villages further down the valley because they flood too so "
    "that's all from me and i am happy to take any questions that you have about the river or the embankment"
)

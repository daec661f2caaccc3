"""The main classes of the DBpedia ontology, for builds that have Wikidata and no ontology file."""

from collections.abc import Iterator

# A class is indented under its parent. The numbers are Wikidata items whose instances belong to it: the
# ontology's owl:equivalentClass, and the usual items for classes to which it gives none.
_OUTLINE = """
Activity 1914636
 Game 11410
 Sport 349
Agent 24229398
 Deity 178885
 Family 8436
 FictionalCharacter 95074 15632617
 Organisation 43229
  Broadcaster 15265344
  Company 4830453 783794 891723 6881511
   Bank 22687
   Publisher 2085381
   RecordLabel 18127
   PublicTransitSystem
    Airline 46970
  EducationalInstitution 2385804
   Library 7075
   School 3914
   University 3918
  GovernmentAgency 327333
  Group
   Band 215380
  Legislature 11204
  MilitaryUnit 176799
  Non-ProfitOrganisation 163740
  PoliticalParty 7278
  SportsClub 847017
   SoccerClub 476028
  SportsLeague 623109
  SportsTeam 12973014
  TradeUnion 178790
 Person 5 215627
  Architect 42973
  Artist 483501
   Actor 33999
   MusicalArtist 639669
    Singer 177220
   Painter 1028181
   Photographer 33231
  Astronaut 11631
  Athlete 2066131
   BaseballPlayer 10871364
   BasketballPlayer 3665646
   Cricketer 12299841
   Cyclist 2309784
   SoccerPlayer 937857
   Swimmer 10843402
   TennisPlayer 10833314
   WinterSportPlayer
    IceHockeyPlayer 11774891
  Cleric 2259532
  Economist 188094
  Engineer 81096
  Journalist 1930187
  Judge 16533
  Lawyer 40348
  MilitaryPerson 47064
  Monarch 116
  MovieDirector 2526255
  Philosopher 4964182
  Politician 82955
  Scientist 901
  Writer 36180
   Poet 49757
   ScreenWriter 28389
AnatomicalStructure 4936952
Award 618779
Biomolecule 206229
 Gene 7187
 Protein 8054
ChemicalSubstance 79529
 ChemicalCompound 11173 113145171
 Drug 8386 12140
 Mineral 7946 12089225
Currency 8142
Device
 Weapon 728
Disease 12136 112193867
EthnicGroup 41710
Event 1656682 1190554
 SocietalEvent
  Election 40231
  FilmFestival 220505
  MilitaryConflict 180684 198 178561
  MusicFestival 868557
  SpaceMission 2133344
  SportsEvent 16510064 13406554
   Tournament 500834
Food 2095
 Beverage 40050
Holiday 1445650
Language 315 34770
 ProgrammingLanguage 9143
MeanOfTransportation
 Aircraft 11436 15056993 15056995
 Automobile 3231690
 Locomotive 93301
 Ship 11446
 Spacecraft 40218
Name 82799
 GivenName 202444
 Surname 101352
Place 2221906 618123
 ArchitecturalStructure 811979
  Building 41176
   Castle 23413
   Hospital 16917
   Hotel 27686
   Museum 33506
   ReligiousBuilding 1370598
    Church 16970
  Infrastructure
   Airport 1248784
   Dam 12323
   PowerStation 159719
   RouteOfTransportation
    Bridge 12280
    RailwayLine 728937
    Road 34442
   Station 719456
    RailwayStation 55488
  Monument 4989906
  SportFacility 1076486
 CelestialBody 6999
  Asteroid 3863
  Galaxy 318
  Planet 634
  Star 523
 NaturalPlace 271669
  BodyOfWater 15324
   Lake 23397
   Ocean 9430
   Sea 165
   Stream 47521
    River 4022
  Mountain 8502
  MountainRange 46831
  Valley 39816
  Volcano 8072
 Park 22698
 PopulatedPlace
  Continent 5107
  Country 6256 3624078 3024240
  Island 23442
  Region 3455524 82794
   AdministrativeRegion 56061
  Settlement 486972
   City 515
   Town 3957
   Village 532
 ProtectedArea 473972
Species 16521
TimePeriod
 HistoricalPeriod 11514315
 Year 577
TopicalConcept
 AcademicSubject 11862829
 Genre 483394
  MusicGenre 188451
 Ideology 7257
UnitOfWork
 Case
  LegalCase 2334719
Work 386724
 Artwork 3305213 860861
 Film 11424
 MusicalWork 2188189 105543609
  Album 482994
  Opera 1344
  Single 134556
  Song 7366
 Software 7397
  VideoGame 7889
 TelevisionEpisode 21191270
 TelevisionShow 15416 5398426
 Website 35127
 WrittenWork 234460 47461344 7725634
  Book 571
   Novel 8261
  Comic 245068
  PeriodicalLiterature 1092563
   AcademicJournal 737498
   Magazine 41298
   Newspaper 11032
  Play 25379
  Poem 5185279
"""


def main_classes() -> Iterator[tuple[str, str, str]]:
    """Rows of class, relation and value, as an ontology file gives them."""
    above: list[str] = []
    for line in _OUTLINE.strip().splitlines():
        name, *items = line.split()
        above = above[: line.index(name)]
        yield name, "label", ""
        if above:
            yield name, "parent", above[-1]
        yield from ((name, "item", item) for item in items)
        above.append(name)
